// Times the built page in Chromium, as a user meets it: from a key or a click to the frame that shows its result.
//
//     node scripts/bench/page.js --large FILE [--small FILE] [--huge FILE] [--log FILE] [-- FLAGS]

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { root } from "../shell.js";
import { inNewTab, THINKING_MS } from "./tab.js";

/** As in web/state/useExploration.ts. */
const TYPING_PAUSE_MS = 150;
const REPEATS = 15;
const OPENINGS = 5;
const BACKEND_FILE = /\.(wasm|pack|models)$|\/worker-/;

/** Each text is the path of a file. Returns `rows` of `{ name, value, unit }`, and the `passes` of the large function. */
export async function measurePage({ large, small, huge, log, flags = [] }) {
  const rows = [];
  const report = reportTo(rows);
  await inNewTab((tab) => firstView(tab, report));
  rows.push(...(await fastestOpening(large, flags)));
  const passes = await inNewTab(async (tab) => {
    await opening(tab, large, flags, "", () => {});
    await tab.page.keyboard.press("u");
    await moving(tab, report);
    return passesOfLlc(tab);
  });
  if (small) await inNewTab((tab) => editing(tab, small, flags, report));
  if (huge) await inNewTab((tab) => opening(tab, huge, flags, "Ten times the size: ", report));
  if (log) await inNewTab((tab) => readingLog(tab, log, report));
  return { rows, passes };
}

/** Those of the listed steps that llc has too, as `-run-pass` spells them. */
async function passesOfLlc(tab) {
  const names = await tab.steps.locator(":scope:not(:has(.not-in-llc)) .name").allTextContents();
  return names.slice(1).map((name) => name.split(",")[0]);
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

/** The rows of the quickest of several first visits, since llc's time too is its best. */
async function fastestOpening(path, flags) {
  const visits = [];
  for (let visit = 0; visit < OPENINGS; visit++) {
    const rows = [];
    await inNewTab((tab) => opening(tab, path, flags, "", reportTo(rows)));
    visits.push(rows);
  }
  const whole = (rows) => rows.find(({ name }) => name.endsWith("all steps checked")).value;
  return visits.toSorted((first, second) => whole(first) - whole(second))[0];
}

function reportTo(rows) {
  return (name, value, unit = "ms") => rows.push({ name, value, unit });
}

async function opening(tab, path, flags, prefix, report) {
  await tab.open();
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
  await tab.open();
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
  await tab.open();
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

if (process.argv[1] === import.meta.filename) {
  const options = Object.fromEntries(["large", "small", "huge", "log"].map((name) => [name, { type: "string" }]));
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const { rows } = await measurePage({ ...values, flags: positionals });
  for (const { name, value, unit } of rows) {
    console.log(`${Math.round(value).toString().padStart(7)} ${unit}  ${name}`);
  }
}
