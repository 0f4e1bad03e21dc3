// Links, the browser's history, and exports.

import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { fieldsOf, fragment } from "./links";
import { returning, X86 } from "./llc";
import { Lanescope, openLink, test } from "./page";

async function sharedLink(app: Lanescope): Promise<string> {
  await app.settle();
  return app.page.getByRole("textbox", { name: "Link" }).inputValue();
}

test("a link restores the whole view in a new profile", async ({ app, page, browser }) => {
  await app.setOption("Registers", "8");
  await app.press("Compare");
  await app.press("The basic allocator");
  await app.goTo("greedy");
  await app.type(".", ".", "i", "d", "g", "g", "s");
  await page.getByRole("textbox", { name: "Note for the reader" }).fill("Look at the second choice.");
  const address = await sharedLink(app);
  await app.type("Escape");

  const reader = new Lanescope(await (await browser.newContext()).newPage());
  await reader.page.goto(address);
  await reader.settle();
  await expect(reader.region("Note")).toContainText("Look at the second choice.");
  await expect(reader.optionsButton).toContainText("-stress-regalloc=8");
  for (const part of [
    (each: Lanescope) => each.highlighted,
    (each: Lanescope) => each.region("Inspector"),
    (each: Lanescope) => each.region("Comparison"),
  ]) {
    await expect(part(reader)).toHaveText((await part(app).textContent()) as string);
  }
  await expect(reader.code.getByRole("heading", { name: /^This run, in greedy, after 2 of/ })).toBeVisible();
  await expect(reader.rows(/^\d+r/).last()).toContainText("starts");
  await expect(reader.code).not.toContainText("computes other code");

  await reader.page.goto(`${address.split("#")[0]}${fragment({ ...fieldsOf(address), digest: "0" })}`);
  await expect(reader.code).toContainText("computes other code");
  await reader.page.goto(address.replace("#", "?embed#"));
  await expect(reader.code).toContainText("UQADD");
  await expect(reader.passes).toHaveCount(0);
  await reader.page.context().close();
});

test("a comparison starts at the selected instruction", async ({ app }) => {
  await app.search("UQADD");
  await app.press("Compare");
  await app.press("The basic allocator");
  await expect(app.region("Comparison")).toContainText("first differ");
  await expect(app.highlighted.last()).toContainText("UQADD");
});

test("a link that was made by an earlier release still opens", async ({ app, page }) => {
  const fixture = (name: string) =>
    readFileSync(new URL(`../../crates/reports/tests/links/${name}`, import.meta.url), "utf8");
  const { pass, note } = JSON.parse(fixture("whole-view.json"));
  await page.goto(`./#${fixture("whole-view.link").trim().split("#").at(-1)}`);
  await expect(app.region("Note")).toContainText(note);
  await expect(app.selectedStep).toContainText(pass);
});

test("a step with a finding can be shared as its reduced case, and as a frame", async ({ app, page }, {
  outputDir,
}) => {
  await app.openExample(/^Fix 4/);
  await app.flip("Bring the bug back");
  await app.type("n", "s");
  await page.getByRole("textbox", { name: "Note for the reader" }).fill("My own words.");
  const whole = await sharedLink(app);
  await app.press("Reduce it first");
  await app.press("Open the reduced case");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await app.settle();
  await app.type("s");
  const instructions = (address: string) => fieldsOf(address).source.match(/^ {4}\S/gm).length;
  expect(instructions(await sharedLink(app))).toBeLessThan(instructions(whole));
  expect(fieldsOf(await sharedLink(app)).note).toBe("My own words.");

  await app.type("Escape", "e");
  const frame = readFileSync(await app.save("Save embed.html", outputDir), "utf8");
  await page.goto(frame.match(/src="(.*?)"/)?.[1] as string);
  await expect(app.passes).toHaveCount(0);
  await expect(app.code).toContainText("reads $r3 without 'undef'");
});

test("Back, Forward and a reload keep the draft, and so does a link, good or damaged", async ({ app, page }) => {
  const draft = X86 + returning("draft", 1);
  await app.paste(draft);
  await app.goTo("greedy");
  await page.goBack();
  await expect(app.functions).toHaveValue("swap_channels");
  await page.goForward();
  await expect(app.selectedStep).toHaveText(/^greedy/);
  await page.reload();
  await expect(app.selectedStep).toHaveText(/^greedy/);

  const good = fragment({
    source: returning("one", 1) + returning("two", 2),
    flags: ["--mtriple", "x86_64"],
    function: "two",
    pass: "virtregrewriter",
  });
  await page.goto(`./${good}`);
  await expect(app.code).toContainText("$eax = MOV32ri 2");
  await page.goto("about:blank");
  await page.goto(`./${good.slice(0, -9)}`);
  await expect(app.findings).toContainText("the link is cut short or damaged");
  expect(await app.editorText()).toBe(draft);
});

test("a link too long for a comment is warned of, and less can be shared, or a file", async ({ app, page }, {
  outputDir,
}) => {
  const noise = `# ${randomBytes(60_000).toString("base64")}\n`;
  await app.paste(X86 + returning("one", 1) + returning("two", 2) + noise);
  await app.functions.selectOption("two");
  await app.press("Share");
  await expect(page.getByRole("alert")).toContainText("too long for a GitHub comment");
  const file = await app.save("Save as a file", outputDir);
  await app.press("Only this function");
  const short = await sharedLink(app);
  expect(short.length).toBeLessThan(2000);

  await page.goto(short);
  await expect(app.functions.getByRole("option")).toHaveText(["two"]);
  await expect(app.code).not.toContainText("computes other code");
  await app.press("Close");
  await page.locator("input[type=file]").setInputFiles(file);
  await expect(app.functions.getByRole("option")).toHaveText([/^one/, /^two/]);
});

test("a link to an example of a bug has its switch, whether that is on or off", async ({ app, page }) => {
  await app.openExample(/^Fix 4/);
  await app.type("s");
  const address = await sharedLink(app);
  const reader = await openLink(page, address, 1366, 768);
  await reader.flip("Bring the bug back");
  await expect(reader.findings).toContainText("$r3");
  await reader.type("s");
  await openLink(page, await sharedLink(reader), 1366, 768);
  await expect(page.getByRole("switch", { name: "Bring the bug back" })).toBeChecked();
});

test("an embed says which run has the bug, keeps its link, and adds nothing to history", async ({ app, page }) => {
  await app.openExample(/^Fix 5/);
  await app.type("s");
  const address = await sharedLink(app);
  await page.goto(address.replace("#", "?embed#"));
  const [other, own] = [app.code.locator(".pane").first(), app.code.locator(".pane").last()];
  await expect(other).toContainText("with the bug stop-at-subreg-extract");
  await expect(own).toContainText("without the bug");

  const length = await page.evaluate(() => history.length);
  for (const _ of [1, 2]) await page.getByRole("button", { name: "Next pass" }).click();
  await expect(own).not.toContainText("peephole-opt");
  expect(await page.evaluate(() => history.length)).toBe(length);
  await page.reload();
  const href = await page.getByRole("link", { name: "Open in Lanescope" }).getAttribute("href");
  expect(new URL(href as string, page.url()).href).toBe(address);
});

test("the page's policy allows no other origin", async ({ page }) => {
  await page.goto("./");
  const policy = await page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
  const sources = policy?.split("; ").flatMap((directive) => directive.split(" ").slice(1));
  expect(policy).toMatch(/^default-src 'self'/);
  expect(new Set(sources)).toEqual(new Set(["'self'", "'none'", "'wasm-unsafe-eval'", "'unsafe-inline'", "data:"]));
});
