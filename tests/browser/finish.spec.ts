// Accessibility, themes and layout.

import { expect } from "@playwright/test";
import { expectAccessible } from "./accessibility";
import { test } from "./page";

test("axe finds nothing serious in either theme, nor does a tablet's screen overflow", async ({ app, page }) => {
  await expectAccessible(page);
  await app.openExample(/^Fix 1/);
  await page.getByRole("switch", { name: "Bring the bug back" }).click();
  await app.settle();
  await app.type("n", "d", "t", "g", "g");
  await expect(page.locator("html")).toHaveCSS("background-color", "rgb(20, 23, 30)");
  await expectAccessible(page);
  await app.type("?");
  await expect(page.getByRole("dialog", { name: "Keys" })).toContainText("Next finding");
  await app.type("Escape");

  await page.setViewportSize({ width: 820, height: 1180 });
  for (const name of ["Share", "Copy MIR", "Reduce"])
    await expect(page.getByRole("button", { name })).toBeInViewport({ ratio: 1 });
});

test("panes are resized by mouse and by key, and a 4K screen is filled with code", async ({ app, page }) => {
  const widthOf = async (name: string) => (await app.region(name).boundingBox())?.width as number;
  const before = await widthOf("Passes");
  const separator = page.getByRole("separator", { name: "Resize Code" });
  await page.mouse.move((await separator.boundingBox())?.x as number, 500);
  await page.mouse.down();
  await page.mouse.move(before + 100, 500);
  await page.mouse.up();
  expect(await widthOf("Passes")).toBeCloseTo(before + 100, -1);
  await separator.press("ArrowLeft");
  expect(await widthOf("Passes")).toBeLessThan(before + 80);

  await page.setViewportSize({ width: 3840, height: 2160 });
  await expect.poll(() => widthOf("Code")).toBeGreaterThan(3000);
  await expect(app.rows("RET_ReallyLR").last()).toBeInViewport();
});

test("without colour, each change still has its sign, each ribbon its name and each verdict its mark", async ({
  app,
}) => {
  await app.press("Unified");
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
