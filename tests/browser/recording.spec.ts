// The first example before the backend has arrived.

import { expect, type Page, test } from "@playwright/test";
import { returning, X86 } from "./llc";
import { failOnErrors, Lanescope } from "./page";

/** Opens the page, and holds the module back until `release` is called. */
async function openWithoutModule(page: Page) {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/*.wasm", (route) => released.then(() => route.continue()));
  await page.goto("./");
  await expect(page.getByRole("progressbar", { name: "Loading the backend" })).toBeVisible();
  return { app: new Lanescope(page), release };
}

/** The rows, the lanes, the pressure and the first decision of each step. */
async function everyStep({ page, steps, code }: Lanescope) {
  const views = [];
  for (const step of await steps.all()) {
    await step.click();
    await expect(step).toHaveAttribute("aria-selected", "true");
    await expect(page.locator(":is(.listing, .minimap, .decisions)[aria-busy=true]")).toHaveCount(0);
    views.push({
      step: await step.textContent(),
      verdicts: await step.getByRole("img").evaluateAll((marks) => marks.map(({ ariaLabel }) => ariaLabel)),
      rows: await code.locator(".row").allTextContents(),
      lanes: await code
        .locator(".rows [data-register]")
        .evaluateAll((ribbons) =>
          ribbons.map(({ dataset, childElementCount }) => `${dataset.register} ${childElementCount}`).sort(),
        ),
      pressure: await code.locator(".minimap").getAttribute("aria-label"),
      decision: await page.locator(".decision[aria-posinset='1']").allTextContents(),
    });
  }
  return views;
}

test("every step of the first example is shown without the module, just as the module shows it", ({ page }) =>
  failOnErrors(page, async () => {
    const { app, release } = await openWithoutModule(page);
    await app.unfold();
    await expect(app.findings).toContainText("Every step is proved");
    const recorded = await everyStep(app);
    expect(recorded.length).toBeGreaterThan(15);
    expect(recorded.at(-1)?.rows.join()).toMatch(/\$q\d+_q\d+_q\d+ = LD3/);

    release();
    await app.settle();
    expect(await everyStep(app)).toEqual(recorded);
  }));

test("what is not recorded waits for the module", ({ page }) =>
  failOnErrors(page, async () => {
    const { app, release } = await openWithoutModule(page);
    await page.keyboard.press("v");
    await expect(page.locator(".listing")).toHaveAttribute("aria-busy", "true");
    release();
    await app.settle();
    await expect(app.code.locator(".pane")).toHaveCount(2);
  }));

test("a text that is pasted before the module has arrived takes the example's place", ({ page }) =>
  failOnErrors(page, async () => {
    const { app, release } = await openWithoutModule(page);
    await page.evaluate((text) => navigator.clipboard.writeText(text), X86 + returning("mine", 7));
    await page.keyboard.press("ControlOrMeta+v");
    await expect(page.locator(".listing")).toHaveAttribute("data-stale", "true");
    release();
    await app.settle();
    await expect(app.rows("MOV32ri 7").first()).toBeVisible();
  }));

test("a module that cannot be fetched is reported", async ({ page }) => {
  await page.route("**/*.wasm", (route) => route.abort());
  await page.goto("./");
  await expect(new Lanescope(page).findings).toContainText("needs the network");
});
