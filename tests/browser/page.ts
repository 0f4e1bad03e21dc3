// The page as a user finds it: by roles and names.

import { test as base, expect, type Page } from "@playwright/test";

export class Lanescope {
  constructor(readonly page: Page) {}

  get editor() {
    return this.page.getByRole("textbox", { name: "MIR input" });
  }

  get passes() {
    return this.page.getByRole("listbox", { name: "Passes" });
  }

  get steps() {
    return this.passes.getByRole("option");
  }

  get selectedStep() {
    return this.passes.getByRole("option", { selected: true });
  }

  get code() {
    return this.region("Code");
  }

  get findings() {
    return this.region("Findings");
  }

  region(name: string) {
    return this.page.getByRole("region", { name, exact: true });
  }

  picker(name: string) {
    return this.page.getByRole("combobox", { name });
  }

  /** Waits until the page shows the result of everything done to it. */
  async settle() {
    await expect(this.passes).toBeAttached();
    await expect(this.page.locator("[aria-busy=true]")).toHaveCount(0, { timeout: 60_000 });
  }

  /** Replaces the editor's text through the clipboard. */
  async paste(text: string) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.editor.press("ControlOrMeta+a");
    await this.editor.press("ControlOrMeta+v");
    await this.editor.press("Escape");
    await this.settle();
  }

  /** The whole text, of which the editor draws only a part. */
  async editorText(): Promise<string> {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.editor.press("ControlOrMeta+a");
    await this.editor.press("ControlOrMeta+c");
    return this.clipboard();
  }

  async goTo(step: string) {
    await this.steps.filter({ hasText: new RegExp(`^${step} `) }).click();
    await this.settle();
  }

  async press(button: string) {
    await this.page.getByRole("button", { name: button, exact: true }).click();
    await this.settle();
  }

  async mirOfStep(): Promise<string> {
    await this.press("Copy MIR");
    await expect(this.page.getByRole("button", { name: "Copied", exact: true })).toBeVisible();
    return this.clipboard();
  }

  private clipboard(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}

/** Opens the page, and fails the test if anything panics, throws or logs an error. */
export const test = base.extend<{ app: Lanescope }>({
  app: async ({ page }, use) => {
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    const app = new Lanescope(page);
    await page.goto("./");
    await app.settle();
    await use(app);
    expect(errors).toEqual([]);
  },
});
