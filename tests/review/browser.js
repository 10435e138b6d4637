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
};

// Runs in the page, after the events of the last action.
async function shown() {
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done, 50)));
  const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
  const texts = (selector) => all(selector, (node) => node.textContent);
  const dot = document.querySelector("dialog[open] .position");
  return {
    header: document.querySelector("header").innerText,
    count: texts("#count")[0],
    names: texts("#kernels tbody a"),
    rows: all("#kernels tbody tr", (row) => [...row.querySelectorAll("td")].map((cell) => cell.textContent).join("|")),
    kernel: texts("dialog[open]").join(),
    position: texts("dialog[open] .here").join(),
    onCurve: dot !== null &&
      document.querySelector(".curve").isPointInStroke({ x: dot.cx.baseVal.value, y: dot.cy.baseVal.value }),
    source: texts("dialog[open] .line code, dialog[open] .mark"),
    tags: [...new Set(all("body *", (node) => node.localName))],
    loaded: performance.getEntriesByType("resource").map((entry) => entry.name),
    styled: getComputedStyle(document.querySelector("thead")).position === "sticky",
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
    await page.setViewport({ width: 1400, height: 900 });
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
