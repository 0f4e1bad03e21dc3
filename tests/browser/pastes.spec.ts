// What is not a clean MIR file: fragments, llc's logs and dumps, dropped files and packs.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { compile, exampleIr, log, mirFunction } from "./llc";
import { type Lanescope, test } from "./page";

async function drop(app: Lanescope, files: Record<string, string | number[]>) {
  const dataTransfer = await app.page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, content] of Object.entries(files)) {
      transfer.items.add(new File([typeof content === "string" ? content : new Uint8Array(content)], name));
    }
    return transfer;
  }, files);
  await app.editor.dispatchEvent("drop", { dataTransfer });
}

test("a quoted fragment is read, with what was recognised and assumed", async ({ app, page }) => {
  await app.paste("> %1:gr32 = ADD32rr %0:gr32, %0, implicit-def $eflags\n> $eax = COPY %1\n> RET 0, $eax\n");
  await expect(app.code).toContainText("ADD32rr");
  await expect(page.getByRole("list", { name: "How the text was read" })).toContainText(/-mtriple=x86_64/);
  await expect(page.locator("main")).toContainText(/%0.*incoming/);
});

test("where several targets fit, the page asks", async ({ app }) => {
  await app.paste(mirFunction("f", "%0:gpr = IMPLICIT_DEF\n%1:gpr = COPY %0"));
  await expect(app.findings).toContainText("Which target is this for?");
  await app.findings.getByRole("button", { name: "RISC-V" }).first().click();
  await expect(app.picker("Target")).toHaveValue(/^riscv/);
  await expect(app.code).toContainText("IMPLICIT_DEF");
});

test("a function that fails verification is drawn, with the error on its instruction", async ({ app }) => {
  await app.paste(`# RUN: llc -mtriple=x86_64\n${mirFunction("f", "%0:gr64 = MOV32ri 1\nRET 0, implicit %0")}`);
  await expect(app.rows("MOV32ri").locator(".remark")).toContainText("gr32");
  await expect(app.code.locator("[data-register='%0'] .segment")).not.toHaveCount(0);
  await app.findings.getByRole("button", { name: /^Line/ }).click();
  await expect(app.highlighted).toContainText("MOV32ri");
});

test("llc's log becomes the pass list, and our backend can go on from a dump", async ({ app }) => {
  const other = "define i32 @other(i32 %x) {\n  ret i32 %x\n}\n";
  await app.paste(log(exampleIr("neon") + other, ["-print-after-all"]));
  await expect(app.region("Passes")).toContainText("llc's own");
  await expect(app.picker("Function").getByRole("option")).toHaveText(["swap_channels", "other"]);
  await expect(app.findings).toContainText("None.");
  await expect(app.step("virtregrewriter").getByRole("img")).toHaveAccessibleName("proved");
  await expect(app.step("slotindexes").first()).not.toHaveText(/[+−~]/);

  await app.goTo("register-coalescer");
  await expect(app.code).toContainText("llc's own dump");
  await app.rows("UQADD").last().getByRole("button", { name: /B$/ }).click();
  await app.goTo("virtregrewriter");
  await expect(app.highlighted).toContainText(/\$q\d+ = UQADD/);

  await app.goTo("register-coalescer");
  await app.press("Continue with our backend");
  await expect(app.steps.last()).toHaveText(/^postrapseudos ours/);
  await app.goTo("greedy");
  await expect(app.region("Decisions")).toContainText("gets $q");
});

test("a log blames the pass whose dump is wrong", async ({ app }) => {
  const text = log(compile(exampleIr("neon")), [
    "-x=mir",
    "-start-before=detect-dead-lanes",
    "-stop-after=register-coalescer",
    "-print-after-all",
  ]);
  const last = text.indexOf("(register-coalescer)");
  await app.paste(text.slice(0, last) + text.slice(last).replace(/(UQADDv16i8 %\d+)\.qsub1/g, "$1.qsub0"));
  await expect(app.findings.getByRole("listitem").first()).toContainText(/^register-coalescer.*qsub/);
});

test("a log that is too long to edit is opened, and a paste replaces it", async ({ app }) => {
  const text = log(exampleIr("neon"), ["-print-after-all"]);
  const copies = [...Array(Math.ceil(9e6 / text.length)).keys()].map((number) =>
    text.replaceAll("swap_channels", `f${number}`),
  );
  await drop(app, { "llc.log": copies.join("") });
  await expect(app.region("Input")).toContainText("too long to edit");
  await app.picker("Function").selectOption("f7");
  await app.editor.press("x");
  await app.settle();
  await expect(app.picker("Function").getByRole("option")).toHaveCount(copies.length);
  await app.paste(compile(exampleIr("x86")));
  await expect(app.picker("Function").getByRole("option")).toHaveCount(1);
});

test("LLVM's intervals are drawn beside ours, and a stale one is marked", async ({ app }) => {
  const mir = mirFunction("f", "%0:gr32 = MOV32ri 1\n$eax = COPY %0\nNOOP\nRET 0, $eax");
  const dump = log(mir, ["-mtriple=x86_64", "-x=mir", "-passes=print<live-intervals>"]);
  await app.paste(dump);
  await expect(app.code.locator("[data-register='%0'] .reported")).toHaveCount(1);
  await expect(app.findings).toContainText("None.");

  await app.paste(dump.replace("[16r,32r:0)", "[16r,48r:0)"));
  await expect(app.code.locator("[data-register='%0'] .onlyLlvm")).toHaveCount(1);
  await expect(app.findings).toContainText("%0 live over [32r,48r)");
  await app.findings.getByRole("button").click();
  await expect(app.region("Live interval")).toContainText(/LLVM's main range\s*\[16r,48r/);
});

test("two dropped files are a pair, whichever comes first", async ({ app }) => {
  const text = (value: number) =>
    `# RUN: llc -mtriple=x86_64\n${mirFunction("f", `$eax = MOV32ri ${value}\nRET 0, $eax`)}`;
  await drop(app, { "after.mir": text(2), "before.mir": text(1) });
  await expect(app.steps).toHaveText([/^input/, /^after/]);
  expect(await app.editorText()).toBe(text(1));
});

test("a pack from a file takes the place of the page's own, and a damaged one is refused", async ({ app, page }) => {
  const pack = [...readFileSync(new URL("../../crates/target/packs/x86.pack", import.meta.url))];
  await drop(app, { "cut.pack": pack.slice(0, 5000) });
  await expect(app.findings).toContainText(/cut\.pack: .*damaged/);
  await expect(app.code).toContainText("LD3Threev16b");

  await page.context().route("**/*.pack", (route) => route.abort());
  await drop(app, { "mine.pack": pack, "f.mir": compile(exampleIr("x86")) });
  await expect(page.getByRole("navigation")).toContainText("Target from mine.pack");
  await expect(app.findings).toContainText("Every step is proved");
});
