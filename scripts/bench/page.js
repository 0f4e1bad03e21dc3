// Times the built page in Chromium, as a user meets it: from a key or a click to the frame that shows its result.
//
//     node scripts/bench/page.js --large FILE [--small FILE] [--huge FILE] [--log FILE] [-- FLAGS]

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { preview } from "vite";
import { root } from "../shell.js";

/** As in web/state/useExploration.ts. */
const TYPING_PAUSE_MS = 150;
/** Between two moves: about as fast as anyone reads a step. */
const THINKING_MS = 400;
const REPEATS = 15;
const BACKEND_FILE = /\.(wasm|pack|models)$|\/worker-/;

/** Each text is the path of a file. Returns rows of `{ name, value, unit }`. */
export async function measurePage({ large, small, huge, log, flags = [] }) {
  const server = await preview({ root, logLevel: "silent", preview: { host: "127.0.0.1", port: 0 } });
  const executablePath = execFileSync("which", ["chromium"]).toString().trim();
  const rows = [];
  /** A browser of its own, so that no measurement gains from the code or the memory of another. */
  async function inNewTab(measure, { isOpened = true } = {}) {
    const browser = await chromium.launch({ executablePath });
    try {
      const tab = await Tab.create(browser, server.resolvedUrls.local[0]);
      if (isOpened) await tab.open();
      await measure(tab, (name, value, unit = "ms") => rows.push({ name, value, unit }));
    } finally {
      await browser.close();
    }
  }
  try {
    await inNewTab(firstView, { isOpened: false });
    await inNewTab(async (tab, report) => {
      await opening(tab, large, flags, "", report);
      await moving(tab, report);
    });
    if (small) await inNewTab((tab, report) => editing(tab, small, flags, report));
    if (huge) await inNewTab((tab, report) => opening(tab, huge, flags, "Ten times the size: ", report));
    if (log) await inNewTab((tab, report) => readingLog(tab, log, report));
  } finally {
    await server.close();
  }
  return rows;
}

/** Holds the backend's files back until every step of the first example has been shown. */
async function firstView(tab, report) {
  const { page } = tab;
  const delivered = new Set();
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.context().route("**", async (route) => {
    const path = new URL(route.request().url()).pathname;
    if (BACKEND_FILE.test(path)) await released;
    delivered.add(path === "/" ? "index.html" : path);
    await route.continue();
  });
  function reportDelivered(name) {
    const files = [...delivered].map((path) => readFileSync(join(root, "dist", path)));
    const total = (compress) => files.reduce((sum, file) => sum + Math.min(file.length, compress(file).length), 0);
    report(`${name}, with gzip`, total(gzipSync) / 1000, "kB");
    report(`${name}, with Brotli`, total(brotliCompressSync) / 1000, "kB");
  }

  await page.goto(tab.address);
  await page.getByRole("button", { name: /^Show \d+ unchanged/ }).click();
  for (const step of await tab.steps.all()) {
    await step.click();
    await page.locator(".listing[aria-busy=false] .row").first().waitFor();
  }
  await page.evaluate(() => document.fonts.ready);
  reportDelivered("Fetched to step through the first example");
  release();
  await tab.isIdle();
  reportDelivered("Fetched once the backend has arrived behind it");
}

async function opening(tab, path, flags, prefix, report) {
  const memory = await tab.memory("VmRSS");
  await tab.setFlags(flags);
  const since = await tab.paste(path);
  const milestones = { rows: "first rows", passes: "all passes done", checks: "all steps checked" };
  for (const [milestone, name] of Object.entries(milestones))
    report(`${prefix}Paste to ${name}`, await since(milestone));
  await tab.page.waitForTimeout(THINKING_MS);
  report(`${prefix}Longest main-thread task meanwhile (0 if under 50)`, await tab.longestTask());
  report(`${prefix}Peak memory beyond the idle page's`, (await tab.memory("VmHWM")) - memory, "MB");
}

async function moving(tab, report) {
  const { page } = tab;
  await page.keyboard.press("u");
  const count = await tab.steps.count();
  async function series(name, repeats, act) {
    const times = [];
    for (let index = 0; index < repeats; index++) {
      await page.waitForTimeout(THINKING_MS);
      times.push(await (await tab.time(() => act(index)))("rows"));
    }
    report(`${name}, median`, median(times));
    report(`${name}, slowest`, Math.max(...times));
  }
  await page.locator(".listing").evaluate((listing) => listing.scrollTo(0, listing.scrollHeight / 2));
  await series("Next pass", count - 1, () => page.keyboard.press("]"));
  await series("Any pass", REPEATS, (index) => tab.steps.nth((index * 7 + 1) % count).click());
  await tab.steps
    .filter({ hasText: /^greedy/ })
    .first()
    .click();
  await page.locator(".listing").hover();
  await series("Scrolling", REPEATS, () => page.mouse.wheel(0, 400));
  await series("Selecting", REPEATS, (index) => page.keyboard.press(index % 2 ? "r" : "j"));
  report("Longest main-thread task in those (0 if under 50)", await tab.longestTask());
  const scrubber = page.getByRole("slider", { name: "Decisions made" });
  const middle = String(Math.floor((await scrubber.getAttribute("max")) / 2));
  report("Scrubbing to the middle of greedy", await (await tab.time(() => scrubber.fill(middle)))("scrubbed"));
}

async function editing(tab, path, flags, report) {
  await tab.setFlags(flags);
  await (await tab.paste(path))("checks");
  await tab.steps
    .filter({ hasText: /^virtregrewriter/ })
    .first()
    .click();
  await tab.page.keyboard.press("m");
  await tab.editor.press("ControlOrMeta+End");
  const times = [];
  for (let index = 0; index < REPEATS; index++) {
    await tab.page.waitForTimeout(THINKING_MS);
    times.push((await (await tab.time(() => tab.page.keyboard.press("#")))("rows")) - TYPING_PAUSE_MS);
  }
  report("Small function: typing pause to its allocation redrawn, median", median(times));
}

async function readingLog(tab, path, report) {
  const opened = await tab.time(() => tab.page.locator("input[type=file]").setInputFiles(path));
  report("Log: opening it to its passes listed", await opened("listed"));
  const picker = tab.page.getByRole("combobox", { name: "Function" });
  if ((await picker.getByRole("option").count()) < 2) return;
  await opened("rows");
  report("Log: another function listed", await (await tab.time(() => picker.selectOption({ index: 1 })))("listed"));
}

function median(values) {
  return values.toSorted((first, second) => first - second)[values.length >> 1];
}

class Tab {
  static async create(browser, address) {
    const permissions = ["clipboard-read", "clipboard-write"];
    const viewport = { width: 1600, height: 1000 };
    const context = await browser.newContext({ serviceWorkers: "block", permissions, viewport });
    context.setDefaultTimeout(300_000);
    return Object.assign(new Tab(), { browser, address, page: await context.newPage() });
  }

  async open() {
    await this.page.goto(this.address);
    await this.isIdle();
    await this.page.evaluate(installStopwatch);
  }

  isIdle() {
    return this.page.locator(".passes[aria-busy=false]").waitFor();
  }

  get editor() {
    return this.page.getByRole("textbox", { name: "MIR input" });
  }

  // By selector, since a query by role is itself a long task on the main thread.
  get steps() {
    return this.page.locator(".passes [role=option]");
  }

  async setFlags(flags) {
    await this.page.getByRole("button", { name: /^Options/ }).click();
    const field = this.page.getByRole("textbox", { name: "Flags" });
    await field.fill(flags.join(" "));
    await field.press("Escape");
    await this.page.waitForTimeout(2 * THINKING_MS);
  }

  async paste(path) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), readFileSync(path, "utf8"));
    await this.longestTask();
    return this.time(() => this.page.keyboard.press("ControlOrMeta+v"));
  }

  /** Acts, and returns a function that gives the time from the act to a milestone. */
  async time(act) {
    await this.page.evaluate(() => stopwatch.arm());
    await act();
    return (milestone) => this.page.evaluate((milestone) => stopwatch.times[milestone], milestone);
  }

  /** Since this was last asked. */
  longestTask() {
    return this.page.evaluate(() => Math.max(0, ...stopwatch.longTasks.splice(0)));
  }

  /** Of the process that holds the page and its workers, in MB. `field` is one of Linux's. */
  async memory(field) {
    const { processInfo } = await (await this.browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
    const [{ id }] = processInfo.filter(({ type }) => type === "renderer").sort((a, b) => b.cpuTime - a.cpuTime);
    return (readFileSync(`/proc/${id}/status`, "utf8").match(new RegExp(`${field}:\\s*(\\d+)`))[1] * 1024) / 1e6;
  }
}

/** Runs in the page, so that the time that Playwright takes to talk to it does not count. */
function installStopwatch() {
  const has = (selector) => document.querySelector(selector) !== null;
  const status = () => document.querySelector(".work.running progress")?.ariaLabel ?? "";
  const isListed = () => has(".passes [role=option]") && !status().startsWith("Reading");
  const hasRows = () => has(".listing[aria-busy=false] .row");
  const milestones = {
    listed: isListed,
    rows: hasRows,
    scrubbed: () => hasRows() && !has(".player[aria-busy=true], .player [aria-busy=true]"),
    passes: () => isListed() && !status().startsWith("Running"),
    checks: () => has(".passes[aria-busy=false]"),
  };
  const stopwatch = { times: {}, longTasks: [], arm };
  globalThis.stopwatch = stopwatch;
  new PerformanceObserver((list) =>
    stopwatch.longTasks.push(...list.getEntries().map(({ duration }) => duration)),
  ).observe({ type: "longtask" });

  let watch = new AbortController();
  function arm() {
    watch.abort();
    watch = new AbortController();
    const { signal } = watch;
    const acted = new Promise((resolve) => {
      for (const type of ["keydown", "click", "wheel", "input", "change"]) {
        addEventListener(type, ({ timeStamp }) => resolve(timeStamp), { capture: true, passive: true, signal });
      }
    });
    // Work starts when the page first changes. A file, for one, is read before that.
    const started = acted.then(() => changed(signal));
    for (const [name, isReached] of Object.entries(milestones)) {
      stopwatch.times[name] = (async () => {
        await started;
        while (!isReached()) await changed(signal);
        await new Promise((resolve) =>
          requestAnimationFrame(() => scheduler.postTask(resolve, { priority: "user-blocking" })),
        );
        return performance.now() - (await acted);
      })();
    }
  }

  function changed(signal) {
    return new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        observer.disconnect();
        if (!signal.aborted) resolve();
      });
      for (const part of document.querySelectorAll("[aria-label=Code], [aria-label=Passes], .player")) {
        observer.observe(part, { subtree: true, childList: true, attributes: true });
      }
    });
  }
}

if (process.argv[1] === import.meta.filename) {
  const options = Object.fromEntries(["large", "small", "huge", "log"].map((name) => [name, { type: "string" }]));
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  for (const { name, value, unit } of await measurePage({ ...values, flags: positionals })) {
    console.log(`${Math.round(value).toString().padStart(7)} ${unit}  ${name}`);
  }
}
