// What is not a clean MIR file: fragments, llc's logs and dumps, dropped files and packs.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { compile, exampleIr, log, mirFunction, returning, X86 } from "./llc";
import { type Lanescope, test } from "./page";

async function drop(app: Lanescope, files: Record<string, string | number[]>) {
  const dataTransfer = await app.page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, content] of Object.entries(files)) {
      transfer.items.add(new File([typeof content === "string" ? content : new Uint8Array(content)], name));
    }
    return transfer;
  }, files);
  await app.code.dispatchEvent("drop", { dataTransfer });
}

test("a quoted fragment is read, with what was recognised and assumed", async ({ app, page }) => {
  await app.paste("> %1:gr32 = ADD32rr %0:gr32, %0, implicit-def $eflags\n> $eax = COPY %1\n> RET 0, $eax\n");
  await expect(app.code).toContainText("ADD32rr");
  await page.getByText(/^How the text was read: \d assumed/).click();
  await expect(page.getByRole("list", { name: "How the text was read" })).toContainText(/-mtriple=x86_64/);
  await expect(page.locator("main")).toContainText(/%0.*incoming/);
});

test("where several targets fit, the page asks", async ({ app }) => {
  await app.paste(mirFunction("f", "%0:gpr = IMPLICIT_DEF\n%1:gpr = COPY %0"));
  await expect(app.findings).toContainText("Which target is this for?");
  await app.findings.getByRole("button", { name: "RISC-V" }).first().click();
  await expect(app.optionsButton).toContainText("riscv");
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
  await expect(app.functions.getByRole("option")).toHaveText([/^swap_channels/, /^other/]);
  await expect(app.findings).toContainText("None.");
  await expect(app.step("virtregrewriter").getByRole("img", { name: "proved" })).toBeVisible();
  await app.unfold();
  await expect(app.step("slotindexes").first()).not.toHaveText(/[+−~]/);

  await app.goTo("register-coalescer");
  await expect(app.code).toContainText("llc's own dump");
  await app.rows("UQADD").last().getByRole("button", { name: /B$/ }).click();
  await app.goTo("virtregrewriter");
  await expect(app.highlighted).toContainText(/\$q\d+ = UQADD/);

  await app.goTo("register-coalescer");
  await app.choose("Step", "Continue with our backend");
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

/** A log in which the coalescer's dump of the last function reads the wrong lane. */
function logWithLastFunctionWrong(): string {
  const ir = `define i32 @first(i32 %x) {\n  ret i32 %x\n}\n${exampleIr("neon").replaceAll(/^(source_filename|target ).*$/gm, "")}`;
  const flags = ["-mtriple=aarch64", "-enable-subreg-liveness", "-stop-after=register-coalescer", "-print-after-all"];
  const text = log(ir, flags);
  const last = text.lastIndexOf("(register-coalescer)");
  return text.slice(0, last) + text.slice(last).replace(/(UQADDv16i8 %\d+)\.qsub1/g, "$1.qsub0");
}

test("every function of a log is checked and marked, and n leads to a finding in the second", async ({ app }) => {
  await app.paste(logWithLastFunctionWrong());
  await expect(app.findings).toContainText(/register-coalescer, in swap_channels.*qsub/);
  await expect(app.findings).not.toContainText("None");
  await expect(app.functions).toHaveValue("first");
  await expect(app.functions.getByRole("option")).toHaveText([/^first [✓?]$/, "swap_channels ✗"]);

  await app.type("n");
  await expect(app.functions).toHaveValue("swap_channels");
  await expect(app.selectedStep).toHaveText(/^register-coalescer/);
  await expect(app.rows("effect")).toBeInViewport();
});

test("an all-clear covers every function of a file or a pair, and one that cannot be read is named", async ({
  app,
}) => {
  const [one, two] = [returning("one", 1), returning("two", 2)];
  await app.paste(X86 + one + two);
  await expect(app.findings).toContainText(/None\. Every step is proved: \d+ steps of both functions/);

  await app.paste(X86 + one + two.replace("gr32", "gr33"));
  await expect(app.findings).toContainText(/two is not checked to the end.*gr33/);
  await expect(app.findings).not.toContainText("Every step is proved");

  await app.pastePair(X86 + one + two, X86 + one + two.replace("    $eax = COPY %0\n", ""));
  await expect(app.functions.getByRole("option")).toHaveText(["one ✓", "two ✗"]);
});

test("a log that is too long to edit is opened, and a paste replaces it", async ({ app }) => {
  const text = log(exampleIr("neon"), ["-print-after-all"]);
  const copies = [...Array(Math.ceil(9e6 / text.length)).keys()].map((number) =>
    text.replaceAll("swap_channels", `f${number}`),
  );
  await drop(app, { "llc.log": copies.join("") });
  await expect(app.functions).toHaveValue("f0");
  await app.openEditor();
  await expect(app.region("Input")).toContainText("too long to edit");
  await app.functions.selectOption("f7");
  await app.editor.press("x");
  await app.settle();
  await expect(app.functions.getByRole("option")).toHaveCount(copies.length);
  await expect(await app.menu("Open")).toHaveText([/^Open file/, /^f0/]);
  await app.page.reload();
  await expect(app.functions).toHaveValue("f7");
  await app.pasteInto(app.editor, compile(exampleIr("x86")));
  await expect(app.functions.getByRole("option")).toHaveCount(1);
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
  await app.type("w");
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
  await expect(app.optionsButton).toContainText("from mine.pack");
  await expect(app.findings).toContainText("Every step is proved");
});
