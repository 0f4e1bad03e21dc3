// What Export saves, run by the tools that it is meant for.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { fragment } from "./links";
import { clang, compile, mirFunction, X86 } from "./llc";
import { Lanescope, test } from "./page";

const PROGRAM = `
int next(int);
int first(int x) { return x + 1; }
long sum(int *values, int count) {
  long total = 0;
  for (int i = 0; i < count; i++) total += values[i] > 0 ? next(values[i]) : i;
  return total;
}
int last(int x) { return next(x) * 3; }
`;

/** Runs the exported command and the exported lit test of the step on screen. */
async function runExports(app: Lanescope, folder: string) {
  const shell = (script: string) =>
    execFileSync("sh", ["-c", script.replace(/^llc/, "llc-22")], { cwd: folder, encoding: "utf8" });
  await app.press("Export");
  await app.save("Save input.mir", folder);
  expect(shell(await app.page.getByRole("textbox", { name: "Command" }).inputValue())).toMatch(/^name: +sum$/m);

  const path = await app.save("Save test.mir", folder);
  const text = readFileSync(path, "utf8");
  const script = (text.match(/RUN: (.*)/)?.[1] ?? "false")
    .replaceAll("%s", "test.mir")
    .replace("FileCheck", "FileCheck-22");
  shell(script);
  writeFileSync(path, text.replace(/(CHECK.*)RET/, "$1TRAP"));
  expect(() => shell(`${script} 2>/dev/null`)).toThrow();

  await app.save("Save result.mir", folder);
  shell("llc -run-pass=none -verify-machineinstrs result.mir -o /dev/null");
  await app.press("Close");
}

test("from clang's file of several functions, llc runs the command and passes the test", async ({ app }, {
  outputDir,
}) => {
  await app.paste(compile(clang(PROGRAM, ["--target=aarch64-linux-gnu", "-emit-llvm"]).stdout));
  await app.functions.selectOption("sum");
  await app.settle();
  for (const step of ["twoaddressinstruction", "register-coalescer", "virtregrewriter"]) {
    await app.goTo(step);
    await runExports(app, outputDir);
  }
});

test("from clang's log, llc runs the command and passes the test", async ({ app }, { outputDir }) => {
  await app.paste(clang(PROGRAM, ["--target=x86_64-linux-gnu", "-mllvm", "-print-after-all"]).stderr);
  await app.functions.selectOption("sum");
  await app.settle();
  for (const step of ["phi-node-elimination", "register-coalescer"]) {
    await app.goTo(step);
    await runExports(app, outputDir);
  }
});

test("a report that is exported at the allocator has the finding of its rewriter", async ({ app }, { outputDir }) => {
  await app.openExample(/^Fix 3/);
  await app.flip("Bring the bug back");
  await expect(app.selectedStep).toHaveText(/^greedy/);
  await app.press("Export");
  expect(readFileSync(await app.save("Save report.md", outputDir), "utf8")).toMatch(/### Findings\n\n```text\n.*CNTW/);
});

test("the SVG tells deleted lines from new ones", async ({ app, page }, { outputDir }) => {
  await app.press("Export");
  await page.goto(pathToFileURL(await app.save("Save lanes.svg", outputDir)).href);
  const text = (change: string) => page.locator(`[data-change=${change}] text`).last();
  await expect(text("removed")).toHaveCSS("text-decoration-line", "line-through");
  await expect(text("editedTo")).toHaveCSS("text-decoration-line", "none");
  expect(await text("removed").getAttribute("fill")).not.toBe(await text("editedTo").getAttribute("fill"));
});

test("a copy is begun during the click, as Safari requires, though its text comes later", async ({ app, page }) => {
  await page.evaluate(() => {
    let isInClick = false;
    addEventListener("click", () => (isInClick = true), true);
    addEventListener("click", () => (isInClick = false));
    for (const method of ["write", "writeText"] as const) {
      const write = navigator.clipboard[method].bind(navigator.clipboard) as (data: unknown) => Promise<void>;
      navigator.clipboard[method] = (data: unknown) =>
        isInClick ? write(data) : Promise.reject(new Error("too late"));
    }
  });
  expect(await app.mirOfStep()).toContain("UQADD");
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

  // The file has its editor, and offers nothing that it cannot do.
  await reader.openEditor();
  await expect(reader.editor).toContainText("MOV32ri");
  await reader.withOptions((options) =>
    expect(options.getByRole("combobox", { name: "Target" }).getByRole("option")).toHaveCount(1),
  );
  await expect(reader.page.getByRole("button", { name: "Examples" })).toHaveCount(0);
  await reader.press("Share");
  await expect(reader.page.getByRole("button", { name: "Copy link" })).toHaveCount(0);
  expect(readFileSync(await reader.save("Save as a file", outputDir), "utf8")).toMatch(/^#v1\./);
  await offline.close();
});
