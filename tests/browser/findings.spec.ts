// The checker, the reducer, the seven switches and the compare view.

import { expect } from "@playwright/test";
import { fragment } from "./links";
import { exampleIr, log, mirFunction, returning, X86 } from "./llc";
import { type Lanescope, test } from "./page";

const flipBug = (app: Lanescope) => app.flip("Bring the bug back");

const MISCOMPILES = [
  { fix: 1, culprit: "machine-cp", says: /upper half of \$x0.*should be zero/ },
  { fix: 2, culprit: "virtregrewriter", says: /early.clobber/ },
  { fix: 3, culprit: "virtregrewriter", says: /CNTW/ },
  { fix: 4, culprit: "branch-folder", says: /\$r3/ },
  { fix: 6, culprit: "generic-combiner", says: /poison.*127/ },
];

test("each switch that brings a miscompile back gets its pass blamed, and flipping it again clears that", async ({
  app,
}) => {
  for (const { fix, culprit, says } of MISCOMPILES) {
    await app.openExample(new RegExp(`^Fix ${fix}`));
    await expect(app.findings).toContainText("None.");
    await flipBug(app);
    await app.type("n");
    await expect(app.selectedStep).toHaveText(new RegExp(`^${culprit} `));
    await expect(app.selectedStep.getByRole("img")).toHaveAccessibleName(/finding/);
    await expect(app.region("This finding")).toContainText(says);
    await flipBug(app);
    await expect(app.findings).toContainText("None.");
  }
});

test("the examples show what their passes worked from", async ({ app }) => {
  await app.openExample(/^Fix 2/);
  await expect(app.code).toContainText(/used all lanes; defined sub_vrm1_0; missing sub_vrm1_1/);

  await app.openExample(/^Fix 3/);
  await expect(app.rows("streaming_kernel")).toHaveClass(/other-mode/);
  await expect(app.rows("&prepare")).not.toHaveClass(/other-mode/);

  await app.openExample(/^Fix 6/);
  await expect(app.selectedStep).toContainText("not in llc");
  await expect(app.code).toContainText("exhaustively");
  const graph = app.region("Data-flow graph");
  await expect(graph.getByRole("button", { name: /G_FREEZE/ })).toContainText("●");
  await flipBug(app);
  await expect(graph.getByRole("button", { name: /G_AND/ })).toContainText("poison");
  await expect(graph.getByRole("button", { name: /G_FREEZE/ })).toHaveCount(0);
});

test("the missed optimization costs a copy and a register, and kept slots change an allocation", async ({
  app,
  page,
}) => {
  await app.openExample(/^Fix 5/);
  const costs = (run: string) =>
    page.getByRole("table", { name: "At the end" }).getByRole("row", { name: run }).getByRole("cell");
  await expect(costs("This run")).toHaveText(["0", "0", "0", "2"]);
  await expect(costs("Other run")).toHaveText(["1", "0", "0", "3"]);
  await flipBug(app);
  await expect(costs("This run")).toHaveText(["1", "0", "0", "3"]);

  await app.openExample(/^Fix 7/);
  await app.press("Stop comparing");
  await app.goTo("greedy");
  await expect(app.code).toContainText("%second → $x8");
  await app.withOptions(async (options) => {
    await options.getByText("Replay a bug").click();
    await options.getByRole("switch", { name: "keep-erased-slots" }).click();
  });
  await expect(app.code).toContainText("%first → $x8");
});

test("a comparison opens on the first step that differs", async ({ app }) => {
  await app.press("Compare");
  await app.press("The basic allocator");
  await expect(app.selectedStep).toHaveText(/^greedy ≠/);
  await expect(app.step("register-coalescer")).not.toContainText("≠");
  await expect(app.code.getByRole("heading", { name: "Other run, after regallocbasic" })).toBeVisible();
});

test("a comparison does not call two runs the same if the other's flags were not applied", async ({ app, page }) => {
  const source = X86 + returning("f", 1);
  await page.goto(`./${fragment({ source, compare: ["-regalloc=basic", "-frobnicate"] })}`);
  await expect(app.region("Comparison")).toContainText("frobnicate");
  await expect(app.region("Comparison")).not.toContainText("the same code");

  const dumps = log(exampleIr("x86"), ["-print-after-all"]);
  await page.goto(`./${fragment({ source: dumps, compare: ["-regalloc=basic"] })}`);
  await expect(app.region("Comparison")).toContainText("Not applied");
  await expect(app.region("Comparison")).not.toContainText("the same code");
  await app.press("Compare");
  await expect(page.getByRole("dialog")).toContainText("no flag of ours can change them");
});

test("a comparison tells of a finding in the other run, and leads to it", async ({ app }) => {
  await app.openExample(/^Fix 4/);
  await app.press("Compare");
  await app.press("With no-tail-merge-implicit-defs");
  await expect(app.findings).toContainText("None in this run.");
  await expect(app.region("Comparison")).toContainText(/The other run has a finding at branch-folder.*\$r3/);
  await app.region("Comparison").getByRole("button", { name: "branch-folder" }).last().click();
  await expect(app.region("This finding")).toContainText("$r3");
});

test("a step that is right on samples is not called proved", async ({ app }) => {
  const generic = (operands: string) =>
    `# RUN: llc -mtriple=aarch64\n${mirFunction(
      "f",
      `liveins: $x0, $x1\n%0:_(s64) = COPY $x0\n%1:_(s64) = COPY $x1\n%2:_(s64) = ${operands}\n$x0 = COPY %2\nRET_ReallyLR implicit $x0`,
    )}`;
  await app.pastePair(
    generic("G_ADD %0, %0"),
    generic("G_ADD %0, %0").replace(
      "%2:_(s64) = G_ADD %0, %0",
      "%3:_(s64) = G_CONSTANT i64 2\n    %2:_(s64) = G_MUL %0, %3",
    ),
  );
  await expect(app.selectedStep.getByRole("img")).toHaveAccessibleName("tested");
  await expect(app.code).toContainText("Not proved");
  await expect(app.findings).toContainText("0 proved, 1 only tested on samples");
});

test("a warning is shown on its step, and is no finding", async ({ app }) => {
  const body = `liveins: $rdi
    %0:gr64 = COPY $rdi
    %1:gr32 = COPY %0.sub_32bit
    %2:gr64 = SUBREG_TO_REG 0, %1, %subreg.sub_32bit
    RET 0, implicit %2`;
  await app.paste(X86 + mirFunction("f", body));
  await expect(app.code).toContainText("Warning: The SUBREG_TO_REG");
  await app.findings.getByText(/^\d warnings?$/).click();
  await app.findings.getByRole("button", { name: "input" }).click();
  await expect(app.highlighted).toContainText("SUBREG_TO_REG");
});

const TUPLE = `# RUN: llc -mtriple=aarch64 -enable-subreg-liveness\n${mirFunction(
  "f",
  `%0:qq = LD2Twov16b $sp
   %1:gpr64 = MOVi64imm 7
   STRXui %1, $sp, 9
   STRQui %0.qsub1, $sp, 0
   STRXui %1, $sp, 10
   RET_ReallyLR`,
)}`;

test("a pasted pair has its broken lane drawn in red from cause to effect, and can be reduced", async ({
  app,
  page,
}) => {
  await app.pastePair(TUPLE, TUPLE.replaceAll("%0", "%5"));
  await expect(app.findings).toContainText("Every step is proved");

  await app.pasteInto(app.secondEditor, TUPLE.replace("qsub1", "qsub0"));
  await app.type("n");
  await expect(app.highlighted).toContainText("STRQui");
  const broken = app.code.getByRole("img", { name: "Lane liveness" }).last().locator("[data-stripe=qsub0] .broken");
  await expect(broken).toHaveCSS("stroke", "rgb(184, 29, 40)");
  const [lane, cause, effect] = await Promise.all(
    [broken, app.rows("cause"), app.rows("effect")].map((each) => each.boundingBox()),
  );
  const isWithin = (y: number, row: typeof cause) => row && row.y <= y && y <= row.y + row.height;
  expect(lane && isWithin(lane.y, cause) && isWithin(lane.y + lane.height, effect)).toBe(true);

  await app.press("Reduce");
  await expect(page.getByRole("dialog")).toContainText(/Done: \d+ of/);
  await app.press("Open the reduced case");
  await expect(app.findings).toContainText("STRQui");
  await expect(app.code).not.toContainText("STRXui");
});

test("a reduction can be cancelled, and gives what it has so far", async ({ app, page }) => {
  const stores = [...Array(1500).keys()].map((offset) => `STRXui %1, $sp, ${offset}`).join("\n    ");
  const long = TUPLE.replace("STRXui %1, $sp, 9", stores);
  await app.pastePair(long, long.replace("qsub1", "qsub0"));
  await app.type("n");
  await page.getByRole("button", { name: "Reduce" }).click();
  // Clicked by the page itself at the first report, since a fast machine might otherwise finish first.
  await page.waitForFunction(() => {
    const cancel = [...document.querySelectorAll("button")].find(({ textContent }) => textContent === "Cancel");
    if (document.querySelector("dialog [role=status]")?.textContent) cancel?.click();
    return !cancel;
  });
  await expect(page.getByRole("dialog")).toContainText(/Cancelled: \d+ of \d+ instructions/);
  await app.press("Open the reduced case");
  await expect(app.findings).toContainText("STRQui");
});
