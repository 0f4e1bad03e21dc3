// Asking why: stepping inside a pass, the selection, and the overviews. All from the keyboard where there is a key.

import { expect } from "@playwright/test";
import { mirFunction } from "./llc";
import { test } from "./page";

test("an allocator can be stepped through, played and scrubbed, while its queue empties and the chart fills", async ({
  app,
  page,
}) => {
  await app.goTo("greedy");
  await app.press("Inspector");
  await page.getByRole("tab", { name: "Registers" }).click();
  const assigned = app.code.locator(".assignments");
  const chart = page.getByRole("table", { name: "Register file" });
  await app.type(".");
  await expect(app.region("Decisions").getByRole("option", { selected: true })).toContainText(
    /%\d+ \(weight .*\) gets \$/,
  );
  await expect(assigned).toHaveCount(1);
  const next = await app.region("Queue").getByRole("button").first().innerText();
  await expect(chart.getByRole("button", { name: next, exact: true })).toHaveCount(0);
  await app.type(".");
  await expect(chart.getByRole("button", { name: next, exact: true })).not.toHaveCount(0);
  await expect(chart.getByRole("cell", { name: next, exact: true }).first()).toBeVisible();

  const scrubber = page.getByRole("slider", { name: "Decisions made" });
  await scrubber.fill("0");
  await expect(assigned).toHaveCount(0);
  await app.type("End", ",", "p");
  await expect(app.code.getByRole("heading", { name: "After greedy" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Play", exact: true })).toBeVisible();
});

test("a lane says why it is live or undefined, and its value has a history", async ({ app, page }) => {
  await app.choose("View", "Result only");
  await app.type("Escape", "/");
  await page.keyboard.type("LD3");
  await app.type("Enter", "Escape", "j", "j", "k", "r", "w");
  const why = app.region("Lanes here");
  await expect(why.getByRole("button", { name: /^qsub/ })).toHaveText([
    "qsub0 undefined",
    "qsub1 live",
    "qsub2 undefined",
  ]);
  await expect(why).toContainText(/UQADDv16i8 at \d+B wrote it, and ST3Threev16b_POST at \d+B will read it/);
  await expect(page.getByRole("table", { name: "Slots of the instruction" }).getByRole("rowheader")).toHaveText([
    /B$/,
    /e$/,
    /r$/,
    /d$/,
  ]);

  await app.code.locator("[data-register='%5'] .track").click({ position: { x: 7, y: 19 }, force: true });
  await expect(app.code.locator(".rows [data-register='%5'] > title")).toHaveText(
    /^%5:qqq\sqsub0, mask 0x\w+\s\[\d+r,/,
  );
  await expect(why.getByRole("button", { pressed: true })).toHaveText("qsub0 live");

  await app.type("g");
  await page
    .getByRole("tabpanel")
    .getByRole("button", { name: /^greedy %5 .* gets/ })
    .first()
    .click();
  await expect(app.selectedStep).toHaveText(/^greedy/);
  await expect(app.code.getByRole("heading", { name: /^In greedy, after/ })).toBeVisible();
  await app.type("w");
  await expect(app.region("Live interval").getByRole("heading")).toHaveText(/%5:qqq → \$q\S+ weight \d/);
});

test("the overviews show pressure and live-ins, and the code folds to one value", async ({ app, page }) => {
  await expect(app.code.getByRole("img", { name: /pressure: fpr128 needs up to 4 of 32/ })).toBeVisible();
  await app.choose("View", "Result only");
  await app.type("/");
  // The second Enter does not wait for the first one's match.
  await page.keyboard.type("%4\n\n");
  await expect(app.highlighted).toContainText("UQADD");
  await app.type("Escape", "w", "g", "g", "g");
  await expect(page.getByRole("list", { name: "Blocks" }).getByRole("listitem").nth(1)).toHaveText(/^bb\.1%4 /);

  await app.type("f");
  await expect(app.code.locator(".row:not(.starts-block)")).toHaveText([/COPY/, /UQADD/]);
  await app.type("f", "i", "Escape");
  await expect(app.code.getByRole("img", { name: "Lane liveness" }).locator(".selected")).toHaveAttribute(
    "data-register",
    "%4",
  );
});

test("a pass can be switched off, any two steps diffed, and a step edited and taken further", async ({ app, page }) => {
  await app.type("x");
  await expect(app.selectedStep).toHaveText("register-coalescer off");
  await expect(app.code.locator(".row:not([data-change=none])")).toHaveCount(0);
  await app.type("x");

  await app.goTo("input");
  await app.type("b");
  await app.goTo("rename-independent-subregs");
  await expect(app.rows("PHI")).toHaveAttribute("data-change", "removed");
  await expect(app.code.getByRole("list", { name: "Legend" })).toContainText("newly live");

  await app.choose("Step", "Edit from here");
  await expect(app.step("register-coalescer")).toHaveCount(0);
  await app.editor.press("ControlOrMeta+End");
  // The editor highlights and scrolls a moment later, so a first double click may land on another word.
  await expect(async () => {
    await app.editor.getByText("UQADDv16i8").dblclick();
    expect(await page.evaluate(() => String(getSelection()))).toBe("UQADDv16i8");
  }).toPass();
  await page.keyboard.type("UQSUBv16i8");
  await app.type("Escape");
  await app.goTo("virtregrewriter");
  await expect(app.rows(/\$q\d+ = UQSUB/)).toBeVisible();
  await page.goBack();
  await expect(app.step("register-coalescer")).toBeVisible();
});

test("an instruction opens into its slots, where an early clobber starts before its input ends", async ({ app }) => {
  const body = "%0:gr32 = MOV32ri 1\nNOOP implicit-def early-clobber %1:gr32, implicit %0\nRET 0";
  await app.paste(`# RUN: llc -mtriple=x86_64\n${mirFunction("f", body)}`);
  await app.press("32B");
  const slots = app.rows(/^32[erd]/);
  await expect(slots).toHaveText(["32estarts %1", "32rends %0", "32dends %1"]);
  const marks = ["[data-register='%1'] .deadEarlyClobber", "[data-register='%0'] .use"];
  for (const [index, selector] of marks.entries()) {
    const [mark, row] = await Promise.all(
      [app.code.locator(selector), slots.nth(index)].map((each) => each.boundingBox()),
    );
    const middle = (box: typeof row) => (box ? box.y + box.height / 2 : Number.NaN);
    expect(Math.abs(middle(mark) - middle(row))).toBeLessThan((row?.height ?? 0) / 2);
  }

  await app.type("k");
  await expect(app.rows(/^\d+[erd]/)).toHaveText([/^16e/, "16rstarts %0", /^16d/]);
  await app.type("d");
  await expect(app.rows(/^\d+[erd]/)).toHaveCount(0);
});

test("the selected instruction stays still even where the whole function fits on screen", async ({ app }) => {
  await app.goTo("input");
  await app.rows("UQADD").last().getByRole("button", { name: "%4" }).click();
  await app.settle();
  const top = async () => (await app.highlighted.boundingBox())?.y;
  const before = await top();
  for (const step of ["twoaddressinstruction", "postrapseudos", "input"]) {
    await app.goTo(step);
    await expect(app.highlighted).toContainText("UQADD");
    expect(await top()).toBeCloseTo(before as number, -0.5);
  }
});

test("an eviction is put in a sentence, and a spill slot says why each of its lanes is live", async ({ app, page }) => {
  const loads = [0, 1, 2].map((number) => `%${number}:qq = LD2Twov16b $sp :: (volatile load (s256))`);
  const stores = [2, 1, 0].map((number) => `STRQui %${number}.qsub1, $sp, ${number}`);
  await app.paste(mirFunction("f", [...loads, ...stores, "RET_ReallyLR"].join("\n")));
  await app.setFlags("-mtriple=aarch64 -enable-subreg-liveness -stress-regalloc=2");
  await app.goTo("greedy");
  await expect(app.region("Decisions")).toContainText(/%\d+ evicts %\d+ to get \$q.*weight/);

  await app.goTo("virtregrewriter");
  await app.choose("View", "Result only");
  await app.search("%stack.0");
  await app.type("w");
  const why = app.region("Lanes here");
  await expect(why.getByRole("button", { name: /^qsub/ })).toHaveText(["qsub0 dead", "qsub1 live"]);
  await expect(why).toContainText(/ST1\w+ at \d+B stored it, and LD1\w+ at \d+B will reload it/);
  await expect(app.region("Live interval").getByRole("definition")).toHaveText(["EMPTY", /^\[\d+r,\d+r\)$/]);
  await app.type("f", "g");
  await expect(app.code.locator(".row:not(.starts-block)")).toHaveText([/ST1/, /LD1/]);
  await expect(page.getByRole("tabpanel")).toContainText(/%\d lives in %stack.0, with 1 store and 1 reload/);
});

test("search finds a physical register under any of its names, a slot index, and text in either case", async ({
  app,
}) => {
  await app.goTo("input");
  await app.search("$w0");
  await expect(app.highlighted).toContainText("COPY $x0");
  await app.search("96B");
  await expect(app.highlighted).toContainText("LD3");
  await app.search("uqadd");
  await expect(app.highlighted).toContainText("UQADD");
  await app.search("$X1");
  await expect(app.highlighted).toContainText("COPY $x1");
});

test("a call's clobbers are drawn, and reserved registers on request", async ({ app }) => {
  const body = `liveins: $x1, $x19
    STRXui $x1, $sp, 0
    BL &g, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp
    STRXui $x19, $sp, 1
    RET_ReallyLR`;
  await app.paste(`# RUN: llc -mtriple=aarch64\n${mirFunction("f", body)}`);
  const lanes = app.code.getByRole("img", { name: "Lane liveness" });
  await expect(lanes.locator(".call title")).toHaveText(/gpr64: \d+ of \d+ preserved \(.*\$x19/);
  const [call, row] = await Promise.all(
    [lanes.locator(".call rect"), app.rows("BL &g")].map((each) => each.boundingBox()),
  );
  expect(call && row && row.y < call.y && call.y < row.y + row.height).toBe(true);
  await expect(lanes.locator("[data-register='$x1'] .clobbered")).toHaveCount(1);
  await expect(lanes.locator("[data-register='$x19'] .clobbered")).toHaveCount(0);

  await expect(lanes.locator("[data-register='$sp']")).toHaveCount(0);
  await app.choose("View", "Reserved registers");
  await expect(lanes.locator("[data-register='$sp'] .use")).toHaveAttribute("d", /^(M[^M]+){3}$/);
});

test("Copy MIR copies what is on screen, also in the middle of a pass", async ({ app }) => {
  const copies = async () => (await app.mirOfStep()).match(/COPY/g)?.length as number;
  const after = await copies();
  await app.type(".");
  const between = await copies();
  await app.type(",");
  expect([between + 1, between > after]).toEqual([await copies(), true]);
});
