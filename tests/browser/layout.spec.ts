// The room that each part has on a laptop and on a phone, in both themes, and for assistive technology.

import { expect, type Locator, type Page } from "@playwright/test";
import { expectAccessible } from "./accessibility";
import { fragment } from "./links";
import { mirFunction, returning, X86 } from "./llc";
import { openLink, test } from "./page";

async function shareOfWindow(page: Page, part: Locator): Promise<number> {
  const [box, window] = [await part.boundingBox(), page.viewportSize()];
  return box && window ? (box.width * box.height) / (window.width * window.height) : 0;
}

/** A pair whose finding is far down, with `distance` instructions between its cause and its effect. */
function linkToFinding(distance: number): string {
  const stores = (count: number) => [...Array(count).keys()].map((offset) => `STRXui $xzr, $sp, ${offset}`);
  const lines = [
    ...stores(80),
    "%0:qq = LD2Twov16b $sp",
    ...stores(distance),
    "STRQui %0.qsub1, $sp, 0",
    "RET_ReallyLR",
  ];
  const source = mirFunction("f", lines.join("\n"));
  const flags = ["-mtriple=aarch64", "-enable-subreg-liveness"];
  return `./${fragment({ source, after: source.replace("qsub1", "qsub0"), flags, note: "The wrong half.", tab: "why" })}`;
}

test("at 1366 by 768, the first view says what this is, and gives the code two thirds and 28 rows", async ({
  page,
}) => {
  const app = await openLink(page, "./", 1366, 768);
  await expect(app.region("Welcome")).toContainText(/register allocation.*Paste MIR/);
  await page.getByRole("button", { name: /^Copy clang/ }).click();
  await expect.poll(() => app.clipboard()).toMatch(/^clang .*-print-after-all/);

  expect(await shareOfWindow(page, app.code)).toBeGreaterThanOrEqual(0.65);
  const rows = await app.code.locator(".row").all();
  await expect(rows[27] as Locator).toBeInViewport({ ratio: 1 });
  await expect(app.editor).toHaveCount(0);
  await expect(app.region("Inspector")).toHaveCount(0);
  const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  expect(loaded.join()).not.toMatch(/Input-|Workshop-/);

  await app.paste(X86 + returning("mine", 5));
  await expect(app.code).toContainText("MOV32ri 5");
  await expect(app.region("Welcome")).toHaveCount(0);
  await expect(app.region("Decisions")).toHaveCount(0);
  await app.openEditor();
  expect(await shareOfWindow(page, app.region("Input"))).toBeGreaterThan(await shareOfWindow(page, app.code));
});

test("on a phone, a link shows its note, code, lanes and finding in either orientation", async ({ page }) => {
  for (const [width, height] of [
    [390, 720],
    [720, 390],
  ] as const) {
    const app = await openLink(page, linkToFinding(3), width, height);
    expect(await shareOfWindow(page, app.code)).toBeGreaterThanOrEqual(0.5);
    const parts = [app.region("Note"), app.findings, app.region("This finding"), app.rows("cause"), app.rows("effect")];
    for (const part of [...parts, app.selectedStep, app.code.locator(".rows .broken")]) {
      await expect(part).toBeInViewport({ ratio: 0.9 });
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    await expectAccessible(page);
  }
});

test("the top bar keeps its last button in view between a phone and a laptop", async ({ app, page }) => {
  await app.settle();
  for (const width of [760, 830, 900, 960, 1060]) {
    await page.setViewportSize({ width, height: 700 });
    await expect(page.getByRole("button", { name: "Keys and legend" })).toBeInViewport({ ratio: 1 });
  }
});

test("a cause that is too far from its effect is quoted under the code, and no label covers an instruction", async ({
  page,
}) => {
  const app = await openLink(page, linkToFinding(100), 900, 600);
  await expect(app.rows("effect")).toBeInViewport({ ratio: 1 });
  const [code, label] = await Promise.all(
    ["code", ".remark"].map((part) => app.rows("effect").locator(part).boundingBox()),
  );
  expect(code && label && code.x + code.width <= label.x).toBe(true);

  await page
    .getByRole("list", { name: "Out of sight" })
    .getByRole("button", { name: /cause.*LD2Twov16b/ })
    .click();
  await expect(app.rows("cause")).toBeInViewport();
});

test("a link to two runs opens on the operand that differs, however far down and along", async ({ page }) => {
  const stores = [...Array(90).keys()].map((offset) => `STRXui $xzr, $sp, ${offset}`);
  const others = [...Array(12).keys()].map(() => "implicit $sp").join(", ");
  const body = [
    ...stores,
    `HINT 0, ${others}, implicit-def dead $x8, implicit-def %0:gpr64`,
    "STRXui %0, $sp, 0",
    "RET_ReallyLR",
  ].join("\n");
  const flags = ["-mtriple=aarch64"];
  const link = {
    source: mirFunction("f", body),
    flags,
    compare: [...flags, "-mattr=+reserve-x9"],
    pass: "virtregrewriter",
  };
  for (const width of [1366, 390]) {
    const app = await openLink(page, `./${fragment(link)}`, width, 720);
    await expect(app.rows("HINT").last().locator("mark").last()).toBeInViewport({ ratio: 0.9 });
  }
});

test("a memory operand is folded before an instruction is cut, unless that is switched off", async ({ page }) => {
  const app = await openLink(page, "./", 900, 700);
  const load = app.rows("LD3Threev16b").last();
  await expect(load.locator(".folded")).toHaveAttribute("title", /^\(load/);
  await expect(load.locator(".folded")).toBeInViewport();
  await app.choose("View", "Fold long operands");
  await expect(app.code.locator(".folded")).toHaveCount(0);
});

test("axe finds nothing in either theme, nor does a tablet's screen overflow", async ({ app, page }) => {
  await expectAccessible(page);
  await app.openExample(/^Fix 1/);
  await app.flip("Bring the bug back");
  await app.type("n", "d", "t", "w", "g", "g", "m");
  await expect(page.locator("html")).toHaveCSS("background-color", "rgb(20, 23, 30)");
  await app.withOptions(() => expectAccessible(page));
  await app.menu("View");
  await expectAccessible(page);
  await app.type("Escape", "?");
  await expect(page.getByRole("dialog", { name: "Keys" })).toContainText("Next finding");
  await expectAccessible(page);
  await app.type("Escape");
  await app.press("Close the editor");

  await page.setViewportSize({ width: 820, height: 1180 });
  for (const name of ["Share", "Copy MIR", "Reduce", "Keys and legend"]) {
    await expect(page.getByRole("button", { name })).toBeInViewport({ ratio: 1 });
  }
});

test("panes are resized by mouse and by key, their sizes are remembered, and a 4K screen is filled", async ({
  app,
  page,
}) => {
  const sizeOf = async (name: string) => (await app.region(name).boundingBox()) ?? { width: 0, height: 0 };
  const { width } = await sizeOf("Passes");
  await page.mouse.move(width, 500);
  await page.mouse.down();
  await page.mouse.move(width + 100, 500);
  await page.mouse.up();
  expect((await sizeOf("Passes")).width).toBeCloseTo(width + 100, -1);
  await app.type("w");
  const before = await sizeOf("Inspector");
  await page.getByRole("separator", { name: "Resize the inspector" }).press("ArrowUp");
  const { height } = await sizeOf("Inspector");
  expect(height).toBeGreaterThan(before.height + 20);

  await page.reload();
  await app.settle();
  await app.type("w");
  await app.press("Close the inspector");
  await app.type("w");
  expect((await sizeOf("Passes")).width).toBeCloseTo(width + 100, -1);
  expect((await sizeOf("Inspector")).height).toBeCloseTo(height, -1);

  await page.setViewportSize({ width: 3840, height: 2160 });
  await expect.poll(async () => (await sizeOf("Code")).width).toBeGreaterThan(3000);
  await expect(app.rows("RET_ReallyLR").last()).toBeInViewport();
});

test("without colour, each change still has its sign, each ribbon its name and each verdict its mark", async ({
  app,
}) => {
  await app.choose("View", "Unified");
  await app.goTo("phi-node-elimination");
  const signOf = (change: string) => app.code.locator(`.row[data-change=${change}] .sign`).first();
  await expect(signOf("added")).toHaveText("+");
  await app.goTo("register-coalescer");
  await expect(signOf("removed")).toHaveText("−");
  const ribbons = app.code.getByRole("img", { name: "Lane liveness" }).locator("[data-register]");
  const names = await ribbons.evaluateAll((all) => all.map((ribbon) => ribbon.getAttribute("data-register")));
  expect((await app.code.locator(".cap .name").allTextContents()).sort()).toEqual(names.sort());
  await expect(app.selectedStep.getByRole("img")).toHaveAccessibleName(/proved/i);
});
