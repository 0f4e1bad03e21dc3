// What the page makes of the text and the settings, good and bad.

import { expect } from "@playwright/test";
import { fragment } from "./links";
import { compile, exampleIr, mirFunction, returning, X86 } from "./llc";
import { openLink, test } from "./page";

const RETURN_ONE = "%0:gr32 = MOV32ri 1\n$eax = COPY %0\nRET 0, $eax";

test("a misspelt opcode is marked, explained and reachable, and can be mended", async ({ app, page }) => {
  const text = `# 😀 counts twice\n${X86}${mirFunction("f", RETURN_ONE.replace("MOV32ri", "MOV32rii"))}`;
  await app.paste(text);
  await expect(app.findings).toContainText(/unknown opcode 'MOV32rii'.*did you mean 'MOV32ri/);
  expect(await app.editorText()).toBe(text);

  await app.press("Line 8, column 5 (warning)");
  await expect(app.editor.locator(".cm-lintRange")).toContainText(["MOV32rii"]);
  await expect(app.editor).toBeFocused();
  await page.keyboard.type("%0:gr32 = MOV32ri 1");
  await app.settle();
  await expect(app.findings).toContainText("None.");
  await expect(app.editor.locator(".cm-lintRange")).toHaveCount(0);
  await expect(app.code).toContainText("MOV32ri 1");
});

test("bad input of any kind gets a finding, and stays in the editor", async ({ app }) => {
  const whole = compile(exampleIr("neon"));
  const cases: [string, RegExp][] = [
    [" ", /no machine function/],
    ["int main() { return 0; }", /MIR/],
    [exampleIr("neon"), /MIR/],
    [whole.slice(0, whole.indexOf("%subreg.qsub1") + 9), /Line \d+/],
    [whole.replace("class: qqq", "class: qqqqq"), /unknown register class 'qqqqq'/],
    [whole.replace("aarch64-", "z80-"), /no target fits the triple 'z80/],
    [X86 + mirFunction("f", "$eax = COPY %0:gr32\nRET 0, $eax"), /%0/],
    [`${X86}name: ${"[".repeat(50_000)}`, /Line \d+/],
  ];
  for (const [text, finding] of cases) {
    await app.paste(text);
    await expect(app.findings.getByRole("listitem").first()).toContainText(finding);
    await expect(app.findings).not.toContainText("backend stopped");
    expect(await app.editorText()).toBe(text);
  }
});

test("a function past the limit is refused, with the limit named", async ({ app }) => {
  await app.paste(X86 + mirFunction("f", `${"NOOP\n".repeat(200_000)}RET 0`));
  await expect(app.findings).toContainText(/200,?000 instructions/);
});

test("a paste past the limit is refused, and the text stays", async ({ app }) => {
  const text = await app.editorText();
  await app.editor.evaluate((editor) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "x".repeat(2 ** 28 + 1));
    for (const target of [editor, document.body]) {
      target.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }
  });
  await expect(app.findings).toContainText("limit of 256 MiB");
  expect(await app.editorText()).toBe(text);
});

test("hostile text stays text", async ({ app, page }) => {
  const markup = "<img src=x onerror=alert(1)><script>alert(2)</script>";
  await app.paste(X86 + mirFunction(`'${markup}'`, `CALL64pcrel32 &"${markup}", csr_64, implicit $rsp\nRET 0`));
  await expect(app.functions).toHaveValue(markup);
  await expect(app.code).toContainText(markup);
  await expect(page.locator("body img[src=x], body script")).toHaveCount(0);

  await app.withOptions((options) => options.getByRole("textbox", { name: "CPU" }).fill("<img/src=x>"));
  await expect(app.findings).toContainText("no CPU or feature '<img/src=x>'");
  await expect(page.locator("body img[src=x]")).toHaveCount(0);
});

test("the picker overrides the text's target", async ({ app }) => {
  await app.paste(X86 + mirFunction("f", "%0:gpr = ADDI $x0, 1\n$x10 = COPY %0\nPseudoRET implicit $x10"));
  await expect(app.findings).toContainText("gpr");
  await app.setOption("Target", "riscv64-linux-gnu");
  await expect(app.code).toContainText("ADDI");
  await expect(app.findings).toContainText("None.");
});

test("every target in the picker has a pack that loads", async ({ app }) => {
  await app.paste(mirFunction("f", ""));
  await app.withOptions(async (options) => {
    const picker = options.getByRole("combobox", { name: "Target" });
    const count = await picker.getByRole("option").count();
    expect(count).toBeGreaterThan(15);
    for (let index = 1; index < count; index++) {
      await picker.selectOption({ index });
      await app.settle();
      await expect(app.findings).toContainText("None.");
    }
  });
});

test("the picker chooses among the functions of a file", async ({ app }) => {
  await app.paste(X86 + mirFunction("one", RETURN_ONE) + mirFunction("two", RETURN_ONE.replace("ri 1", "ri 2")));
  await expect(app.code).toContainText("MOV32ri 1");
  await app.functions.selectOption("two");
  await expect(app.code).toContainText("MOV32ri 2");
});

test("a function that cannot be allocated fails at the allocator, on the instruction to blame", async ({ app }) => {
  const registers = [0, 1, 2, 3, 4];
  const defs = registers.map((number) => `implicit-def %${number}:gr32_abcd`).join(", ");
  const uses = registers.map((number) => `implicit %${number}`).join(", ");
  await app.paste(X86 + mirFunction("f", `LFENCE ${defs}\nLFENCE ${uses}\nRET 0`));
  await expect(app.findings).toContainText("gr32_abcd");

  await app.press("greedy failed");
  await expect(app.selectedStep).toHaveText("greedy failed");
  await expect(app.code.locator(".row[aria-current=true]")).toContainText("LFENCE");
  await expect(app.code.locator(".row:not([data-change=none])")).toHaveCount(0);
  await expect(app.steps.last()).toBeDisabled();
});

test("a pack that cannot be fetched is reported, and can be tried again", async ({ app, page }) => {
  await page.context().route("**/x86*.pack", (route) => route.fulfill({ body: "<!doctype html>" }), { times: 1 });
  await app.paste(X86 + mirFunction("f", RETURN_ONE));
  await expect(app.findings).toContainText("not a Lanescope target pack");
  await app.press("The backend stopped. Restart it");
  await expect(app.code).toContainText("MOV32ri 1");
});

test("a pack that needs the network is named", async ({ page }) => {
  await page.context().route("**/x86*.pack", (route) => route.abort());
  const app = await openLink(page, `./${fragment({ source: X86 + returning("f", 1) })}`, 1366, 768);
  await expect(app.findings).toContainText("the pack for x86 is not saved in this browser, and needs the network");
});

test("an error in a file with CRLF is marked on its own line", async ({ app, page }) => {
  const text = `${"# a comment\n".repeat(20)}${X86}${mirFunction("f", RETURN_ONE.replace("gr32", "gr33"))}`;
  const buffer = Buffer.from(text.replaceAll("\n", "\r\n"));
  await page.locator("input[type=file]").setInputFiles({ name: "f.mir", mimeType: "text/plain", buffer });
  await app.findings.getByRole("button", { name: /^Line 27,/ }).click();
  await expect(app.editor.locator(".cm-lintRange")).toContainText(["gr33"]);
  expect(await page.evaluate(() => getSelection()?.toString())).toContain("gr33");
});

test("Flags takes a line as a shell would", async ({ app }) => {
  await app.paste(mirFunction("f", RETURN_ONE));
  await app.setFlags(`-mtriple "x86_64" --mattr='+avx2,+bmi' -regalloc basic`);
  await expect(app.findings).toContainText("None.");
  await expect(app.optionsButton).toContainText("x86_64 · -mattr=+avx2,+bmi -regalloc=basic");
});

test("a passing typo keeps the last good view, with its scroll position and its selection", async ({ app, page }) => {
  const moves = [...Array(200).keys()].map(
    (number) => `%${number + 1}:gr32 = MOV32ri ${number + 1000}\nLFENCE implicit %${number + 1}`,
  );
  await app.paste(X86 + mirFunction("f", `${moves.join("\n")}\n${RETURN_ONE}`));
  await app.goTo("greedy");
  await app.openEditor();
  await app.search("%150");
  const place = await app.highlighted.boundingBox();

  await app.editor.press("ControlOrMeta+End");
  await app.type("ArrowUp", "ArrowUp", "End");
  await page.keyboard.type(", %");
  await expect(app.findings).toContainText(/Line \d+/);
  await expect(app.code).toContainText("the last text that could be read");
  await expect(app.selectedStep).toHaveText(/^greedy/);
  expect((await app.highlighted.boundingBox())?.y).toBe(place?.y);
  await expect(app.highlighted).toContainText("%150");

  await app.type("Backspace");
  await page.keyboard.type("implicit $rsp");
  await expect(app.findings).toContainText("None.");
  await app.settle();
  await expect(app.highlighted).toContainText("%150");
  expect((await app.highlighted.boundingBox())?.y).toBe(place?.y);
  await app.search("RET");
  await expect(app.highlighted).toContainText("implicit $rsp");
});
