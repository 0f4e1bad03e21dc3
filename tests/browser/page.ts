// The page as a user finds it: by roles and names.

import { join } from "node:path";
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
    // In one round trip and without roles, since this runs after every action.
    await this.page.waitForFunction(
      () => document.querySelector("[aria-label=Passes]") && !document.querySelector("[aria-busy=true]"),
      undefined,
      { timeout: 60_000 },
    );
  }

  /** The rows of the code that hold this text. */
  rows(text: string | RegExp) {
    return this.code.locator(".row").filter({ hasText: text });
  }

  get highlighted() {
    return this.code.locator(".row[aria-current=true]").last();
  }

  step(name: string) {
    return this.steps.filter({ hasText: new RegExp(`^${name} `) });
  }

  async openExample(title: RegExp) {
    const label = await this.picker("Examples").getByRole("option", { name: title }).innerText();
    await this.picker("Examples").selectOption({ label });
    await this.settle();
  }

  /** Presses each key, and waits for its result. */
  async type(...keys: string[]) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settle();
    }
  }

  /** Replaces an editor's text through the clipboard. */
  async paste(text: string, editor = this.editor) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await editor.press("ControlOrMeta+a");
    await editor.press("ControlOrMeta+v");
    await editor.press("Escape");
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
    await this.step(step).click();
    await this.settle();
  }

  async press(button: string) {
    await this.page.getByRole("button", { name: button, exact: true }).click();
    await this.settle();
  }

  async search(query: string) {
    await this.type("Escape", "/");
    await this.page.keyboard.type(query);
    await this.page.keyboard.press("Enter");
    await expect(this.code.getByRole("status")).toHaveText(/^1 of/);
    await this.type("Escape");
  }

  async mirOfStep(): Promise<string> {
    await this.press("Copy MIR");
    await expect(this.page.getByRole("button", { name: "Copied", exact: true })).toBeVisible();
    return this.clipboard();
  }

  /** Clicks a button that saves a file, and returns where the file is. */
  async save(button: string, folder: string): Promise<string> {
    const started = this.page.waitForEvent("download");
    await this.page.getByRole("button", { name: button, exact: true }).click();
    const download = await started;
    const path = join(folder, download.suggestedFilename());
    await download.saveAs(path);
    return path;
  }

  clipboard(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}

/** Fails the test if anything panics, throws or logs an error during `visit`. */
export async function failOnErrors(page: Page, visit: () => Promise<void>) {
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await visit();
  expect(errors).toEqual([]);
}

/** Opens the page. */
export const test = base.extend<{ app: Lanescope }>({
  app: ({ page }, use) =>
    failOnErrors(page, async () => {
      const app = new Lanescope(page);
      await page.goto("./");
      await app.settle();
      await use(app);
    }),
});
