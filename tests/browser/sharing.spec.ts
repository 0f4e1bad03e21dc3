// Links, the browser's history, and exports.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { fieldsOf, fragment } from "./links";
import { mirFunction } from "./llc";
import { Lanescope, test } from "./page";

const X86 = "# RUN: llc -mtriple=x86_64 %s\n";
const returning = (name: string, value: number) =>
  mirFunction(name, `%0:gr32 = MOV32ri ${value}\n$eax = COPY %0\nRET 0, $eax`);

async function sharedLink(app: Lanescope): Promise<string> {
  await app.settle();
  return app.page.getByRole("textbox", { name: "Link" }).inputValue();
}

test("a link restores the whole view in a new profile", async ({ app, page, browser }) => {
  await app.picker("Registers").selectOption("8");
  await app.press("Compare");
  await app.press("The basic allocator");
  await app.goTo("greedy");
  await app.type(".", ".", "i", "d", "g", "s");
  await page.getByRole("textbox", { name: "Note for the reader" }).fill("Look at the second choice.");
  const address = await sharedLink(app);
  await app.type("Escape");

  const reader = new Lanescope(await (await browser.newContext()).newPage());
  await reader.page.goto(address);
  await reader.settle();
  await expect(reader.region("Note")).toContainText("Look at the second choice.");
  await expect(reader.picker("Registers")).toHaveValue("8");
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
  await page.getByRole("switch", { name: "Bring the bug back" }).click();
  await app.settle();
  await app.type("n", "s");
  const whole = await sharedLink(app);
  await app.press("Reduce it first");
  await app.press("Open the reduced case");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await app.settle();
  await app.type("s");
  const instructions = (address: string) => fieldsOf(address).source.match(/^ {4}\S/gm).length;
  expect(instructions(await sharedLink(app))).toBeLessThan(instructions(whole));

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
  await expect(app.selectedStep).toHaveText(/^input/);
  await page.goBack();
  await expect(app.picker("Function")).toHaveValue("swap_channels");
  await page.goForward();
  await page.goForward();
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
  await app.picker("Function").selectOption("two");
  await app.press("Share");
  await expect(page.getByRole("alert")).toContainText("too long for a GitHub comment");
  const file = await app.save("Save as a file", outputDir);
  await app.press("Only this function");
  const short = await sharedLink(app);
  expect(short.length).toBeLessThan(1000);

  await page.goto(short);
  await expect(app.picker("Function").getByRole("option")).toHaveText(["two"]);
  await expect(app.code).not.toContainText("computes other code");
  await app.press("Close");
  await page.locator("input[type=file]").setInputFiles(file);
  await expect(app.picker("Function").getByRole("option")).toHaveText(["one", "two"]);
});

test("llc runs the exported command, and FileCheck accepts the exported test", async ({ app, page }, { outputDir }) => {
  const shell = (script: string) =>
    execFileSync("sh", ["-c", script.replace(/^llc/, "llc-22")], { cwd: outputDir, encoding: "utf8" });
  for (const step of ["register-coalescer", "virtregrewriter"]) {
    await app.goTo(step);
    await app.press("Export");
    await app.save("Save input.mir", outputDir);
    expect(shell(await page.getByRole("textbox", { name: "Command" }).inputValue())).toContain("UQADDv16i8");

    const path = await app.save("Save test.mir", outputDir);
    const text = readFileSync(path, "utf8");
    const script = (text.match(/RUN: (.*)/)?.[1] ?? "false")
      .replaceAll("%s", "test.mir")
      .replace("FileCheck", "FileCheck-22");
    shell(script);
    expect(text).toContain("llc passes where it makes the same code");
    const own = readFileSync(await app.save("Save lanescope-test.mir", outputDir), "utf8");
    expect(own).toMatch(/^# RUN: lanescope /);
    await app.save("Save result.mir", outputDir);
    shell("llc -run-pass=none -verify-machineinstrs result.mir -o - | grep UQADD");
    writeFileSync(path, text.replace(/(CHECK.*)UQADD/, "$1UQSUB"));
    expect(() => shell(`${script} 2>/dev/null`)).toThrow();
    await app.press("Close");
  }
});

test("hostile text stays text in the page and in every export, and the exported page opens offline", async ({
  app,
  page,
  browser,
}, { outputDir }) => {
  const markup = "</script></text><img src=x onerror=alert(1)>```";
  const cpu = "$(echo ran);`echo\tran`'";
  const source =
    X86 +
    mirFunction(
      `'${markup}'`,
      `%0:gr32 = MOV32ri 1\nCALL64pcrel32 &"${markup}", csr_64, implicit $rsp, implicit %0\nRET 0`,
    );
  const hostile = {
    note: `${markup}\n\`\`\`\n# Title`,
    register: markup,
    lane: markup,
    tab: "constructor",
    base: markup,
    pinned: [markup],
  };
  await page.goto(`./${fragment({ source, flags: [`-mcpu=${cpu}`], pass: "greedy", ...hostile })}`);
  await expect(app.region("Note")).toContainText(markup);
  await app.press("Export");

  const command = await page.getByRole("textbox", { name: "Command" }).inputValue();
  const words = execFileSync("sh", ["-c", `llc() { printf '%s\\n' "$@"; }; ${command}`], { encoding: "utf8" });
  expect(words.split("\n")).toContain(`-mcpu=${cpu.replace("\t", " ")}`);

  const report = readFileSync(await app.save("Save report.md", outputDir), "utf8");
  expect(report).toContain(markup);
  expect(report.replace(/^(`{3,})\w*\n[\s\S]*?^\1`*$/gm, "")).not.toMatch(/onerror|# Title/);

  const offline = await browser.newContext({ offline: true });
  const reader = new Lanescope(await offline.newPage());
  await reader.page.goto(pathToFileURL(await app.save("Save lanes.svg", outputDir)).href);
  await expect(reader.page.locator("text", { hasText: markup })).toBeVisible();
  await expect(reader.page.locator("[data-register='%0'] .segment")).toHaveCSS("stroke", /^rgb/);
  await reader.page.goto(pathToFileURL(await app.save("Save lanescope.html", outputDir)).href);
  await expect(reader.selectedStep).toHaveText(/^greedy/);
  await expect(reader.code).toContainText(markup);
  for (const each of [page, reader.page]) await expect(each.locator("img[src=x]")).toHaveCount(0);
  await offline.close();
});

test("the page's policy allows no other origin", async ({ page }) => {
  await page.goto("./");
  const policy = await page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
  const sources = policy?.split("; ").flatMap((directive) => directive.split(" ").slice(1));
  expect(policy).toMatch(/^default-src 'self'/);
  expect(new Set(sources)).toEqual(new Set(["'self'", "'none'", "'wasm-unsafe-eval'", "'unsafe-inline'", "data:"]));
});
