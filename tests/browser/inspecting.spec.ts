// Asking why: stepping inside a pass, the selection, and the overviews. All from the keyboard where there is a key.

import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { test } from "./page";

test("an allocator can be stepped through, played and scrubbed, while its queue empties and the chart fills", async ({
  app,
  page,
}) => {
  await app.goTo("greedy");
  await page.getByRole("tab", { name: "Registers" }).click();
  const assigned = app.code.locator(".assignments");
  const chart = page.getByRole("table", { name: "Register file" });
  await app.type(".");
  await expect(app.region("Decisions").locator("[aria-current=true]")).toContainText(/%\d+ \(weight .*\) gets \$/);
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
  await app.press("Result only");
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

  await app.code.locator("[data-register='%5'] [data-stripe=qsub0] .segment").click({ force: true });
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
  await app.press("Result only");
  await app.type("/");
  await page.keyboard.type("%4");
  await app.type("Enter", "Enter");
  await expect(app.highlighted).toContainText("UQADD");
  await app.type("Escape", "g", "g", "g");
  await expect(page.getByRole("list", { name: "Blocks" }).getByRole("listitem").nth(1)).toHaveText(/^bb\.1%4 /);

  await app.type("f");
  await expect(app.code.locator(".row:not(.starts-block)")).toHaveText([/COPY/, /UQADD/]);
  await app.type("f", "i", "Escape");
  await expect(app.code.getByRole("img", { name: "Lane liveness" }).locator(".selected")).toHaveAttribute(
    "data-register",
    "%4",
  );

  await app.type("u", "[", "[");
  await expect(app.selectedStep).toHaveText(/^twoaddressinstruction/);
  await expect(app.step("slotindexes")).toHaveCount(0);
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

  await app.press("Edit from here");
  await expect(app.step("register-coalescer")).toHaveCount(0);
  await app.paste((await app.editorText()).replace("UQADDv16i8", "UQSUBv16i8"));
  await app.goTo("virtregrewriter");
  await expect(app.rows(/\$q\d+ = UQSUB/)).toBeVisible();
  await page.goBack();
  await page.goBack();
  await page.goBack();
  await expect(app.step("register-coalescer")).toBeVisible();
});

test("axe finds nothing serious in either theme, nor does a tablet's screen overflow", async ({ app, page }) => {
  async function expectAccessible() {
    const { violations } = await new AxeBuilder({ page }).analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(
      serious.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id} ${html} ${failureSummary}`)),
    ).toEqual([]);
  }
  await expectAccessible();
  await app.openExample(/^Fix 1/);
  await page.getByRole("switch", { name: "Bring the bug back" }).click();
  await app.settle();
  await app.type("n", "t", "g", "g");
  await expect(page.locator("html")).toHaveCSS("background-color", "rgb(20, 23, 30)");
  await expectAccessible();
  await app.type("?");
  await expect(page.getByRole("dialog", { name: "Keys" })).toContainText("Next finding");
  await app.type("Escape");

  await page.setViewportSize({ width: 820, height: 1180 });
  for (const name of ["Share", "Copy MIR", "Reduce"])
    await expect(page.getByRole("button", { name })).toBeInViewport({ ratio: 1 });
});
