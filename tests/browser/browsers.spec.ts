// The main flows in the other engines.

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { type Browser, firefox, webkit } from "./browsers";
import { returning, X86 } from "./llc";

const PAIR = readFileSync(new URL("../../crates/reports/tests/links/pair.link", import.meta.url), "utf8").trim();

async function takeMainFlows(browser: Browser, site: string) {
  const query = (selector: string) => `document.querySelector(${JSON.stringify(selector)})`;
  const expectText = (selector: string, text: RegExp) =>
    expect.poll(() => browser.evaluate(`${query(selector)}?.textContent ?? ""`), { timeout: 60_000 }).toMatch(text);
  const selectedStep = "[aria-label=Passes] [aria-selected=true]";

  await test.step("a link opens, its finding is drawn, and the keys step", async () => {
    await browser.goto(site + PAIR);
    await expectText("[data-stripe=qsub0] .broken", /wrong value/);
    await expectText("[aria-label=Findings]", /qsub1/);
    await browser.type("[");
    await expectText(selectedStep, /^input/);
  });

  await test.step("a paste with nothing focused opens, and every function is checked", async () => {
    const field = `Object.assign(document.createElement("textarea"), { id: "source", style: "position: fixed; top: 0", value: ${JSON.stringify(X86 + returning("one", 1) + returning("two", 2))} })`;
    await browser.evaluate(`void document.body.appendChild(${field}).focus()`);
    await browser.type("ac", true);
    await browser.evaluate(`${query("#source")}.remove()`);
    await browser.type("v", true);
    await expectText("[aria-label=Findings]", /Every step is proved.*both functions/);
  });

  await test.step("Copy MIR copies", async () => {
    await browser.click("[aria-label='Copy MIR']");
    await expectText("[aria-label=Code] > header", /Copied/);
  });

  await test.step("an edit outlasts a reload, and has a link", async () => {
    await browser.type("m");
    await expectText("[aria-label='MIR input']", /MOV32ri/);
    await browser.type("# typed ");
    await expectText("[aria-label='MIR input']", /^# typed # RUN/);
    await expect.poll(() => browser.evaluate(`!${query("[aria-busy=true]")}`)).toBe(true);
    await browser.goto(site);
    await expectText("[aria-label=Code]", /MOV32ri 1/);
    await browser.type("m");
    await expectText("[aria-label='MIR input']", /^# typed # RUN/);
    await browser.evaluate("document.activeElement.blur()");
    await browser.type("s");
    await expect.poll(() => browser.evaluate(`${query("dialog input")}?.value ?? ""`)).toContain("#v1.");
  });

  await test.step("a lesson's exercise is answered", async () => {
    await browser.goto(`${site}?#lesson/coalescing/live-at-the-same-time`);
    await expectText(".exercise", /Yes/);
    await browser.click(".choice");
    await browser.click(".exercise .primary");
    await expectText(".outcome", /^Right/);
  });
}

for (const [name, start] of Object.entries({ Firefox: firefox, WebKit: webkit })) {
  test(`the main flows work in ${name}`, async ({ baseURL }) => {
    test.slow();
    const browser = await start();
    try {
      await takeMainFlows(browser, baseURL as string);
    } finally {
      await browser.close();
    }
  });
}
