/* global element */
/* exported view, go, link, closeKernel, followAddress */

// All that the reader has chosen is in the address, so that a link or the back button restores it.
const viewKeys = ["target", "only", "filter", "registers", "sort", "page", "kernel", "on", "line"];
const view = {};
let redraw;

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const key of viewKeys) view[key] = given.get(key) ?? "";
}

function addressWith(changes) {
  const next = { ...view, ...changes };
  return `#${new URLSearchParams(viewKeys.filter((key) => next[key]).map((key) => [key, next[key]]))}`;
}

// Moves within a kernel, and the keys of one word in the filter, share one step of the history.
function go(changes, { typing = false } = {}) {
  const address = addressWith(changes);
  const staysInKernel = view.kernel !== "" && !("kernel" in changes);
  if (staysInKernel || address === addressWith({}) || (typing && history.state?.typing)) {
    history.replaceState(history.state, "", address);
  } else {
    history.replaceState({ ...history.state, typing: false, scroll: scrollY }, "");
    history.pushState({ typing, fromList: view.kernel === "" }, "", address);
  }
  readAddress();
  redraw();
}

// A real link, so that it can be copied or opened in a new tab.
function link(changes, { then, ...attributes }, ...children) {
  const click = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
    then?.();
  };
  return element("a", { href: addressWith(changes), click, ...attributes }, children);
}

function closeKernel() {
  if (history.state?.fromList) {
    history.back();
    return;
  }
  history.replaceState(null, "", addressWith({ kernel: "", on: "", line: "" }));
  readAddress();
  redraw();
}

function followAddress(draw) {
  redraw = draw;
  history.scrollRestoration = "manual";
  const follow = () => {
    readAddress();
    draw();
    if (view.kernel === "") scrollTo(0, history.state?.scroll ?? 0);
  };
  addEventListener("popstate", follow);
  follow();
}
