// The built page in Chromium, with a stopwatch inside it.

import { readFileSync } from "node:fs";
import { chromium } from "@playwright/test";
import { preview } from "vite";
import { findProgram, root } from "../shell.js";

/** Between two moves: about as fast as anyone reads a step. */
export const THINKING_MS = 400;

/** A browser of its own, so that no measurement gains from the code or the memory of another. */
export async function inNewTab(measure) {
  const server = await preview({ root, logLevel: "silent", preview: { host: "127.0.0.1", port: 0 } });
  const browser = await chromium.launch({ executablePath: findProgram("chromium") });
  try {
    const permissions = ["clipboard-read", "clipboard-write"];
    const viewport = { width: 1600, height: 1000 };
    const context = await browser.newContext({ serviceWorkers: "block", permissions, viewport });
    context.setDefaultTimeout(300_000);
    return await measure(new Tab(browser, await context.newPage(), server.resolvedUrls.local[0]));
  } finally {
    await browser.close();
    await server.close();
  }
}

class Tab {
  constructor(browser, page, address) {
    Object.assign(this, { browser, page, address });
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
