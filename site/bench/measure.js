// Makes one measurement in a fresh Chromium and prints it, for cmd/internal/bench.
//
//   node measure.js ready|story|keystroke|verify|rows|filter|search|script|memory PAGE [FILE...|FOLDER]
import { readFileSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "@playwright/test";
import { launchOptions } from "../test/support/chromium.js";
import { serveSite, slowDown } from "../test/support/site.js";
import { verifyInScript } from "./script.js";

/** Milliseconds from the start of navigation until the verifier has answered its first call. */
function ready(page) {
  return markOf(page, "ready");
}

async function markOf(page, name) {
  const mark = await page.waitForFunction((wanted) => performance.getEntriesByName(wanted)[0]?.startTime, name, { polling: 100 });
  return mark.jsonValue();
}

/** Milliseconds from the start of navigation until a hosted page's text is drawn and all its HTML is there, at 1.6 Mbit/s. */
async function story(page) {
  await slowDown(page);
  await page.addInitScript(() => {
    new MutationObserver((_, observer) => {
      if (!document.querySelector("footer")) return;
      observer.disconnect();
      requestAnimationFrame(() => performance.mark("story"));
    }).observe(document, { childList: true, subtree: true });
  });
  await page.reload({ waitUntil: "commit" });
  return markOf(page, "story");
}

/** Milliseconds from a key going down until the new verdict is laid out: the 95th percentile. */
async function keystroke(page) {
  await page.getByLabel("Check the anchor").check();
  await page.getByLabel("Check the signatures").check();
  await page.getByLabel("Actor of event 8").click();
  const times = await page.evaluateHandle(() => {
    const [verdict, seen] = [document.getElementById("ledger-verdict"), []];
    let pressed;
    addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
    const record = () => verdict.getBoundingClientRect() && seen.push(performance.now() - pressed);
    new MutationObserver(record).observe(verdict, { childList: true });
    return seen;
  });
  const presses = 60;
  for (let i = 0; i < presses; i++) await page.keyboard.press(i % 2 ? "Backspace" : "x", { delay: 100 });
  const sorted = (await times.jsonValue()).sort((a, b) => a - b);
  if (sorted.length !== presses) throw new Error(`${sorted.length} verdicts for ${presses} keys`);
  return sorted[0.95 * presses - 1];
}

/** Milliseconds from picking the files, or a folder, until the verdict is on the page. */
async function verify(page, ...paths) {
  const watch = await page.evaluateHandle(() => ({
    result: new Promise((resolve) => {
      let picked;
      addEventListener("input", () => (picked = performance.now()), true);
      new MutationObserver(() => {
        const report = document.querySelector("article.report");
        if (report) resolve({ outcome: report.dataset.outcome, elapsed: performance.now() - picked });
      }).observe(document.body, { childList: true, subtree: true });
    }),
  }));
  await page.locator(statSync(paths[0]).isDirectory() ? "#choose-folder" : "#choose-files").setInputFiles(paths);
  const { outcome, elapsed } = await watch.evaluate(({ result }) => result);
  if (outcome !== "verified") throw new Error(`the outcome is ${outcome}`);
  return elapsed;
}

/** Milliseconds from the verdict until the first event is in the list. */
async function rows(page, ...paths) {
  const watch = await page.evaluateHandle(() => ({
    elapsed: new Promise((resolve) => {
      let verdict;
      new MutationObserver(() => {
        if (document.querySelector("article.report")) verdict ??= performance.now();
        if (document.querySelector(".event-rows .number")) resolve(performance.now() - verdict);
      }).observe(document.body, { childList: true, subtree: true });
    }),
  }));
  await verify(page, ...paths);
  return watch.evaluate(({ elapsed }) => elapsed);
}

/** Milliseconds from entering a filter until its count is complete. */
function filter(page, ...paths) {
  return enter(page, paths, ["type", "tx.*"]);
}

/** The same for words to search for. */
function search(page, ...paths) {
  return enter(page, paths, ["text", "größe refund"]);
}

async function enter(page, paths, entry) {
  await verify(page, ...paths);
  const events = page.locator(".events[aria-busy=false]");
  await events.waitFor();
  return events.evaluate((section, [name, value]) => new Promise((resolve) => {
    const [field, entered] = [section.querySelector(`[name=${name}]`), performance.now()];
    new MutationObserver(() => section.ariaBusy === "false" && resolve(performance.now() - entered)).observe(section, { attributes: true });
    field.value = value;
    field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  }), entry);
}

/** Milliseconds that plain JavaScript takes over the same file. */
async function script(page, ledger) {
  const picker = await page.evaluateHandle(() => Object.assign(document.createElement("input"), { type: "file" }));
  await picker.setInputFiles(ledger);
  return page.evaluate(verifyInScript, await picker.evaluateHandle(({ files }) => files[0]));
}

/** The most megabytes that the tab's process held, Workers included. Linux only. */
async function memory(page, ...paths) {
  await verify(page, ...paths);
  const session = await page.context().browser().newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const peak = ({ id }) => (/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))[1] * 1024) / 1e6;
  return Math.max(...processInfo.filter(({ type }) => type === "renderer").map(peak));
}

const [name, path, ...inputs] = process.argv.slice(2);
const browser = await chromium.launch(launchOptions);
try {
  const page = await browser.newPage();
  // A browser that has just started is still busy starting, and so is never what a visitor has.
  const settle = () => page.waitForTimeout(1000);
  await settle();
  await page.goto(basename(path) === "verifier.html" ? pathToFileURL(path).href : (await serveSite(dirname(path))).url + basename(path));
  await ready(page);
  await settle();
  console.log(await { ready, story, keystroke, verify, rows, filter, search, script, memory }[name](page, ...inputs));
} finally {
  await browser.close();
}
