// Playwright cannot drive Debian's Firefox, so this one test speaks WebDriver BiDi through Puppeteer.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { launch } from "puppeteer-core";

test("in Firefox, a link opens, its finding is drawn, and the keys step", async ({ baseURL }) => {
  const link = readFileSync(new URL("../../crates/reports/tests/links/pair.link", import.meta.url), "utf8");
  const executablePath = execFileSync("which", ["firefox-esr"]).toString().trim();
  const browser = await launch({ browser: "firefox", executablePath, defaultViewport: { width: 1400, height: 900 } });
  try {
    const page = await browser.newPage();
    const textOf = (selector: string) => page.$eval(selector, (element) => element.textContent);
    await page.goto(baseURL + link.trim());
    await page.waitForSelector("[data-stripe=qsub0] .broken");
    expect(await textOf("[aria-label=Findings]")).toContain("qsub1");
    await page.keyboard.press("[");
    await expect.poll(() => textOf("[role=option][aria-selected=true]")).toMatch(/^input/);
  } finally {
    await browser.close();
  }
});
