// Times each feature once on the tuple function of some size, through the library and through the page.

import { readFileSync } from "node:fs";
import { compare, replay, runPasses, spills } from "../../lib/index.js";
import { brokenTupleProgram, logOf, tupleProgram } from "./programs.js";
import { inNewTab } from "./tab.js";

/** For the library and the page, the seconds of each feature that it has. */
export async function measureFeatures(size) {
  const program = tupleProgram(size);
  const [log, otherLog] = ["greedy", "basic"].map((allocator) => logOf(program, allocator));
  const files = { mir: program.path, broken: brokenTupleProgram(size).path, log, otherLog };
  return { library: await throughLibrary(files, program.flags), page: await throughPage(files, program.flags) };
}

function stopwatch() {
  const times = {};
  /** Takes the actions in turn, and gives the last one's result. */
  async function time(name, ...actions) {
    const start = performance.now();
    let result;
    for (const action of actions) result = await action();
    times[name] = (performance.now() - start) / 1000;
    return result;
  }
  return { times, time };
}

async function throughLibrary(files, flags) {
  const { times, time } = stopwatch();
  const [mir, log, otherLog] = [files.mir, files.log, files.otherLog].map((path) => readFileSync(path, "utf8"));
  const checkAll = ({ steps }) => steps.map((step) => step.check());
  const run = await time("Run", () => runPasses(mir));
  await time("Check each step", () => checkAll(run));
  await time("Spills", () => spills(mir));
  run.free();
  const dumps = await time("Open a log", () => runPasses(log, { flags }));
  await time("Check a log", () => checkAll(dumps));
  dumps.free();
  await time("Replay a log", () => replay(log, { flags }));
  await time("Compare two logs", () => compare(log, otherLog, { flags }));
  return times;
}

/** An action is a function without arguments. */
function actionsOf({ page }) {
  const until = (selector) => () => page.waitForFunction((selector) => document.querySelector(selector), selector);
  return {
    page,
    until,
    idle: until("body:not(:has([aria-busy=true]))"),
    rows: until(".listing[aria-busy=false] .row"),
    past: (...work) => until(`body:not(:has(${work.map((label) => `progress[aria-label^=${label}]`).join()}))`),
    press: (key) => () => page.keyboard.press(key),
    click: (text) => () => page.locator("button", { hasText: text }).first().click(),
    choose:
      (...paths) =>
      async () => {
        // The page may be busy for less than a frame, so the watch begins first.
        await page.evaluate(() => {
          globalThis.started = new Promise((resolve) =>
            new MutationObserver(resolve).observe(document.querySelector(".passes"), {
              attributeFilter: ["aria-busy"],
            }),
          );
        });
        await page.locator("input[type=file]").setInputFiles(paths);
        await page.evaluate(() => started.then(() => {}));
      },
  };
}

async function throughPage(files, flags) {
  const { times, time } = stopwatch();
  const link = await inNewTab(async (tab) => {
    const { page, until, idle, past, press, click, choose } = actionsOf(tab);
    await tab.open();
    await time("Run", choose(files.mir), past("Reading", "Running"));
    await time("Check each step", idle);
    await tab.steps.filter({ hasText: /^greedy/ }).click();
    await idle();
    await page.locator("input[type=search]").fill("ZIP1");
    await time("Search", press("Enter"), until(".row[aria-current=true]"));
    await page.keyboard.press("Escape");
    await time("Export a test", press("e"), until("table.exports"));
    await page.keyboard.press("Escape");
    await time("Make a link", press("s"), until("dialog .buttons[aria-busy=false]"));
    const address = await page.locator("dialog input").inputValue();
    await page.keyboard.press("Escape");
    await time("Spills", click("Spills"), until(".report[aria-busy=false]"));
    await page.keyboard.press("c");
    await time("Compare two runs", click("The basic allocator"), until(".pane + .pane"));
    await time("… and then check both runs", idle);
    return new URL(address).hash;
  });

  await inNewTab(async (tab) => {
    const { page, until, idle, rows, press, click, choose } = actionsOf(tab);
    await time("Open a link, on a first visit", () => page.goto(tab.address + link), rows);
    for (const action of [idle, choose(files.mir, files.broken), idle, press("n"), idle]) await action();
    await time("Reduce", click("Reduce"), until("dialog .primary:enabled"));
  });

  await inNewTab(async (tab) => {
    const { until, idle, rows, past, choose } = actionsOf(tab);
    await tab.open();
    await tab.setFlags(flags);
    await time("Open a log", choose(files.log), rows);
    // The two go on side by side, so both count from the same moment.
    await Promise.all([time("Check a log", past("Reading", "Checking")), time("Replay a log", idle)]);
    await time("Compare two logs", choose(files.log, files.otherLog), until(".pane + .pane"));
    await time("… and then check both logs, and replay the new one", idle);
  });
  return times;
}
