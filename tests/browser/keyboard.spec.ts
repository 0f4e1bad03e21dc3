// The keys, the ARIA patterns, and input that is quicker than the view.

import { expect } from "@playwright/test";
import { fieldsOf } from "./links";
import { returning, X86 } from "./llc";
import { type Lanescope, test } from "./page";

/** Reloads with workers that take a while over each answer, as on a busy machine. */
async function slowDown(app: Lanescope) {
  const delay = `{ const post = MessagePort.prototype.postMessage;
    MessagePort.prototype.postMessage = function (...words) { setTimeout(() => post.apply(this, words), 25); }; }`;
  await app.page.context().route("**/worker-*.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: delay + (await response.text()) });
  });
  await app.page.reload();
  await app.settle();
}

test("keys that come before the view has caught up act as they would after it", async ({ app, page }) => {
  await slowDown(app);
  await page.keyboard.type("vv/LD3\n");
  await page.keyboard.press("Escape");
  await page.keyboard.type("jjkrll");
  await expect(app.highlighted).toContainText("UQADD");
  await expect(app.region("Lanes here").getByRole("button", { pressed: true })).toHaveText(/^qsub1/);
});

for (const [key, name] of Object.entries({ e: "Export", s: "Share" })) {
  test(`${name} opens from its key in the frame in which a dialog is closed`, async ({ app, page }) => {
    await app.type("s");
    await expect(page.getByRole("textbox", { name: "Note for the reader" })).toBeFocused();
    await page.getByRole("dialog").evaluate(async (dialog: HTMLDialogElement, key) => {
      dialog.requestClose();
      await Promise.resolve();
      document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      // By now the browser has sent the first dialog's `close` event.
      await new Promise(requestAnimationFrame);
    }, key);
    await expect(page.getByRole("dialog", { name })).toBeVisible();
  });
}

test("a link cannot be copied from before Only this function", async ({ app, page }) => {
  await app.paste(X86 + returning("one", 1) + returning("two", 2));
  await slowDown(app);
  await app.press("Share");
  const stale = await page.getByRole("button", { name: "Only this function" }).evaluate(async (button: HTMLElement) => {
    button.click();
    await Promise.resolve();
    return document.querySelector<HTMLInputElement>("dialog input")?.value;
  });
  expect(stale).toBe("");
  await app.press("Copy link");
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();
  expect(fieldsOf(await app.clipboard()).source).not.toContain("two");
});

test("a list takes its own keys, and an arrow on Examples opens no example", async ({ app, page }) => {
  await app.functions.press("x");
  await app.withOptions((options) => options.getByRole("combobox", { name: "Target" }).press("["));
  await expect(app.selectedStep).toHaveText(/^register-coalescer (?!off)/);

  await page.getByRole("button", { name: "Examples" }).press("ArrowDown");
  await expect(page.getByRole("menuitem").first()).toBeFocused();
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("menuitem").nth(1)).toBeFocused();
  await expect(app.functions).toHaveValue("swap_channels");
  await app.type("Enter");
  await expect(app.functions).not.toHaveValue("swap_channels");
});

test("the decisions are one tab stop, and arrows move through them and between tabs", async ({ app, page }) => {
  await app.type("w");
  await page.getByRole("slider", { name: "Decisions made" }).focus();
  await app.type("Tab", "ArrowDown", "ArrowDown");
  await expect(app.decisions.nth(1)).toHaveAttribute("aria-selected", "true");
  await expect(app.code.getByRole("heading", { name: /after 2 of/ })).toBeVisible();
  await app.type("Tab");
  await expect(app.region("Decisions").locator(":focus")).toHaveCount(0);

  await page.getByRole("tab", { name: "Why" }).press("ArrowRight");
  await expect(page.getByRole("tab", { selected: true })).toHaveText("History");
  await expect(page.getByRole("tab", { name: "History" })).toBeFocused();
});
