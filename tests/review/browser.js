// node browser.js BROWSER PAGE [ACTION SELECTOR VALUE]...
// Does what a reader would, and prints as JSON what the page shows at first and after each action.
"use strict";

const { pathToFileURL } = require("node:url");
const puppeteer = require("puppeteer-core");

const actions = {
  click: (page, selector) => page.click(selector),
  choose: (page, selector, value) => page.select(selector, value),
  press: (page, _, key) => page.keyboard.press(key),
  async type(page, selector, value) {
    await page.$eval(selector, (input) => input.select());
    await page.keyboard.press("Backspace");
    await page.type(selector, value);
  },
  history: (page, _, steps) => page.evaluate((by) => new Promise((done) => {
    addEventListener("popstate", () => done(), { once: true });
    history.go(by);
  }), Number(steps)),
  // Follows a link to this page, or to another run's, in a fresh document.
  async open(page, file, address) {
    const url = file ? pathToFileURL(file).href : page.url().split("#")[0];
    await page.goto("about:blank");
    await page.goto(url + address);
  },
  resize: (page, _, width) => page.setViewport({ width: Number(width), height: 800 }),
  print: (page) => page.evaluate(() => dispatchEvent(new Event("beforeprint"))),
  // Moves the focus up to something that is above the window.
  focus: (page, selector) => page.$eval(selector, (node) => {
    scrollTo(0, node.getBoundingClientRect().top + scrollY - 5);
    node.focus();
  }),
  picture: (page, _, path) => page.screenshot({ path }),
};

// Runs in the page, after the events of the last action.
async function shown() {
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done, 100)));
  const visible = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
  const texts = (selector) => visible(selector).map((node) => node.textContent);
  const box = (node) => node.getBoundingClientRect();
  const [dot] = visible(".position");
  const [head] = visible("#kernels thead");
  const focused = box(document.activeElement);
  return {
    address: location.hash,
    header: document.querySelector("header").innerText,
    worse: texts("#overview-worse").join(),
    inLoops: texts("#overview-loop").join(),
    missing: texts("#missing").join(),
    count: texts("#count").join(),
    filter: document.querySelector("#search").value,
    names: texts("#kernels a.name"),
    rows: visible("#kernels tbody tr").map((row) => [...row.querySelectorAll("td")].map((cell) => cell.textContent).join("|")),
    worseCells: texts("#kernels td.worse"),
    improvedCells: texts("#kernels td.improved"),
    focused: document.activeElement === document.body ? "" : document.activeElement.textContent,
    kernel: texts("#kernel-name").join(),
    page: texts("#kernel").join(),
    findings: texts("#findings > li"),
    position: texts(".here").join(),
    onCurve: dot !== undefined &&
      document.querySelector(".curve").isPointInStroke({ x: dot.cx.baseVal.value, y: dot.cy.baseVal.value }),
    source: texts("#source .line code, #source .mark"),
    gauges: texts(".gauge"),
    chosen: texts(".line.chosen code").join(),
    edit: texts(".edit .removed code, .edit .added code"),
    sass: texts(".sass").join(),
    tags: [...new Set([...document.querySelectorAll("body *")].map((node) => node.localName))],
    loaded: performance.getEntriesByType("resource").map((entry) => entry.name),
    styled: getComputedStyle(document.querySelector("#kernels thead")).position === "sticky",
    tooWide: document.documentElement.scrollWidth > innerWidth || visible("td").some((cell) => box(cell).right > innerWidth),
    smallestText: Math.round(Math.min(99, ...visible("svg text").map((text) => box(text).height))),
    focusHidden: head !== undefined && focused.top < box(head).bottom && focused.bottom > box(head).top,
  };
}

async function main([executablePath, file, ...steps]) {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath });
  try {
    const page = await browser.newPage();
    page.on("pageerror", (error) => {
      console.error(error);
      process.exitCode = 1;
    });
    await page.setViewport({ width: 1280, height: 900 });
    await page.goto(pathToFileURL(file).href);
    const states = [await page.evaluate(shown)];
    while (steps.length > 0) {
      const [action, selector, value] = steps.splice(0, 3);
      await actions[action](page, selector, value);
      states.push(await page.evaluate(shown));
    }
    console.log(JSON.stringify(states));
  } finally {
    await browser.close();
  }
}

main(process.argv.slice(2));
