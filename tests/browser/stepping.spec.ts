// Moving through the passes and the code.

import { expect } from "@playwright/test";
import { compile, mirFunction } from "./llc";
import { test } from "./page";

/** Loads so many vectors, then stores them in reverse order, so that all are live in the middle. */
function crowdedFunction(count: number): string {
  const numbers = [...Array(count).keys()];
  const loads = numbers.map((number) => `%v${number} = load volatile <4 x i32>, ptr %p`);
  const stores = numbers.reverse().map((number) => `store volatile <4 x i32> %v${number}, ptr %p`);
  return compile(
    `target triple = "aarch64"\ndefine void @f(ptr %p) {\n${[...loads, ...stores].join("\n")}\nret void\n}`,
  );
}

test("from a subfolder, the page opens on a worked example and fetches only that target's pack", async ({
  app,
  page,
  baseURL,
}) => {
  const addresses: string[] = [];
  page.context().on("request", (request) => addresses.push(request.url()));
  await page.reload();
  await app.settle();

  await expect(app.selectedStep).toHaveText(/^register-coalescer/);
  await expect(app.code).toContainText("computed by Lanescope");
  await expect(app.code.getByText("qsub2", { exact: true }).first()).toBeVisible();
  expect(addresses.filter((address) => !address.startsWith(baseURL as string))).toEqual([]);
  expect(addresses.filter((address) => address.endsWith(".pack"))).toEqual([expect.stringContaining("aarch64")]);
});

test("every example opens on a step that does something, and runs to the end", async ({ app }) => {
  const titles = await (await app.menu("Examples")).filter({ hasNotText: /\?$/ }).allTextContents();
  await app.type("Escape");
  expect(titles.length).toBeGreaterThanOrEqual(14);
  for (const title of titles) {
    await app.choose("Examples", title);
    await expect(app.decisions.first(), title).toBeVisible();
    await expect(app.findings, title).toContainText("None");
  }
});

test("the brackets step through the passes, except while typing", async ({ app, page }) => {
  await app.goTo("input");
  const names = (await app.steps.locator(".name").allTextContents()).map((name) => new RegExp(`^${name} `));
  for (const key of "[]]") await page.keyboard.press(key);
  await expect(app.selectedStep).toHaveText(names[2] as RegExp);
  await page.keyboard.press("[");
  await expect(app.selectedStep).toHaveText(names[1] as RegExp);

  await app.openEditor();
  await app.editor.press("ControlOrMeta+Home");
  await app.type("End", "]");
  await expect(app.selectedStep).toHaveText(names[1] as RegExp);
});

test("steps that changed nothing or are only an analysis are folded, until they are asked for", async ({ app }) => {
  await app.type("[");
  await expect(app.selectedStep).toHaveText(/^twoaddressinstruction/);
  for (const name of ["slotindexes", "liveintervals", "livevars"]) await expect(app.step(name)).toHaveCount(0);
  await app.type("u", "]");
  await expect(app.selectedStep).toHaveText(/^slotindexes/);
});

test("the diff pairs an instruction with its old self, and highlights the operands that changed", async ({ app }) => {
  await app.goTo("register-coalescer");
  await app.choose("View", "Unified");
  const versions = app.rows("UQADDv16i8");
  await expect(versions.last().locator("mark")).toContainText([".qsub1:qqq", "%5.qsub1"]);
  const tops = () => versions.evaluateAll((rows) => rows.map((row) => row.getBoundingClientRect().top));
  const [above, below] = await tops();
  expect(above).toBeLessThan(below as number);

  await app.choose("View", "Side by side");
  const [left, right] = await tops();
  expect(left).toBe(right);
  await expect(app.code.getByRole("img", { name: "Lane liveness" })).toHaveCount(2);
});

test("the switch decides whether a register has subranges", async ({ app }) => {
  await app.goTo("input");
  await app.rows("LD3Threev16b").getByRole("button", { name: "%5" }).click();
  const ranges = app.region("Live interval").getByRole("definition");
  await expect(ranges).toHaveText([144, 112, 144, 128].map((end) => `[96r,${end}r:0) 0@96r`));

  await app.withOptions((options) => options.getByRole("switch", { name: "Subregister liveness" }).click());
  await expect(ranges).toHaveText(["[96r,144r:0) 0@96r"]);
});

test("a step shows its caveat", async ({ app }) => {
  const body = "liveins: $r1\n%0:gpr = COPY $r1\nbb.1:\n%1:gpr = PHI %0, %bb.0\n$r0 = COPY %1\nRET implicit $r0";
  await app.paste(`# RUN: llc -mtriple=bpf\n${mirFunction("f", body)}`);
  await app.goTo("phi-node-elimination");
  await expect(app.code).toContainText("it splits no edge");
});

test("a pass can be read about, and the choice lasts from step to step", async ({ app }) => {
  await app.goTo("register-coalescer");
  await app.choose("Step", "About this pass");
  await expect(app.region("About register-coalescer")).toContainText(/Differences: .*Agreement: .*\d/);
  await app.goTo("greedy");
  await expect(app.region("About greedy")).toContainText("evicts");
});

test("the allocator and the number of registers can be chosen, and the view stays on the allocator", async ({
  app,
}) => {
  await app.paste(crowdedFunction(6));
  await app.goTo("greedy");
  await app.setOption("Allocator", "fast");
  await expect(app.selectedStep).toHaveText(/^regallocfast/);
  await app.setOption("Allocator", "basic");
  await expect(app.selectedStep).toHaveText(/^regallocbasic/);
  await expect(app.code).not.toContainText("%stack.0");
  await app.setOption("Registers", "3");
  await expect(app.code).toContainText("%stack.0");
});

test("a long, crowded function draws only what is on screen, and leaves no live register out", async ({ app }) => {
  await app.paste(crowdedFunction(400));
  await app.goTo("input");
  await app.code.locator(".listing").evaluate((listing) => listing.scrollTo(0, listing.scrollHeight / 2));
  await expect(app.rows(/STRQui killed %400,/)).toBeAttached();

  const lanes = app.code.getByRole("img", { name: "Lane liveness" });
  // The pointer, and every vector that has yet to be stored at the top of the screen.
  expect(await lanes.locator("[data-register]").count()).toBeGreaterThan(390);
  await expect(app.code).toContainText(/3\d\d more live/);
  expect(await app.code.locator(".row").count()).toBeLessThan(80);
});

test("a decision leads to its instruction, which then stays still from step to step", async ({ app, page }) => {
  await app.paste(crowdedFunction(200));
  await app.goTo("livevars");
  const decision = app.decisions.filter({ hasText: /%150\b/ });
  await expect(async () => {
    await app
      .region("Decisions")
      .locator(".decisions")
      .evaluate((list) => list.scrollBy(0, 250));
    await expect(decision).toBeAttached({ timeout: 50 });
  }).toPass({ intervals: [0] });
  await decision.click();

  const highlighted = app.code.locator(".row[aria-current=true]").last();
  await expect(highlighted).toContainText("%150");
  await expect(highlighted).toBeInViewport();
  await app.type("w");
  await expect(app.region("Live interval").getByRole("heading", { name: "%150" })).toBeVisible();

  const before = await highlighted.boundingBox();
  await app.goTo("greedy");
  await page.keyboard.press("]");
  await app.settle();
  await expect(highlighted).toContainText("$q");
  await expect.poll(() => highlighted.boundingBox()).toEqual(before);
});

test("after a rest, the next step is drawn without a wait for the backend, and at the same place", async ({
  app,
  page,
}) => {
  await app.paste(crowdedFunction(200));
  await app.goTo("greedy");
  await app.code.getByRole("searchbox").fill("%stack.100");
  await page.keyboard.press("Enter");
  const highlighted = app.code.locator(".row[aria-current=true]").last();
  await expect(highlighted).toContainText("%stack.100");
  await page.keyboard.press("Escape");
  const before = await highlighted.boundingBox();

  // No answer of a worker's can arrive between these two lines.
  const stepAndLook = () => {
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "]", bubbles: true }));
    return document.querySelector(".listing")?.ariaBusy;
  };
  let rest = 100;
  await expect(async () => {
    await app.goTo("greedy");
    rest *= 2;
    await page.waitForTimeout(rest);
    expect(await page.evaluate(stepAndLook)).toBe("false");
  }).toPass();
  await expect(highlighted).toContainText("$q");
  await expect.poll(() => highlighted.boundingBox()).toEqual(before);
});
