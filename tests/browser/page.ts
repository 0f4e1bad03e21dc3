// The page as a user finds it: by roles and names.

import { join } from "node:path";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

export class Lanescope {
  constructor(readonly page: Page) {}

  get editor() {
    return this.page.getByRole("textbox", { name: "MIR input" });
  }

  get secondEditor() {
    return this.page.getByRole("textbox", { name: "MIR after the step" });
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

  get functions() {
    return this.page.getByRole("combobox", { name: "Function" });
  }

  get decisions() {
    return this.page.getByRole("listbox", { name: "Decisions" }).getByRole("option");
  }

  get optionsButton() {
    return this.page.getByRole("button", { name: /^Options/ });
  }

  /** Opens the options for `use`, and closes them again. */
  async withOptions(use: (options: Locator) => Promise<unknown>) {
    await this.optionsButton.click();
    const options = this.page.getByRole("dialog", { name: "Options" });
    await use(options);
    await this.optionsButton.click();
    await expect(options).toHaveCount(0);
    await this.settle();
  }

  setOption(name: string, value: string) {
    return this.withOptions((options) => options.getByRole("combobox", { name }).selectOption(value));
  }

  setFlags(line: string) {
    return this.withOptions((options) => options.getByRole("textbox", { name: "Flags" }).fill(line));
  }

  async flip(name: string) {
    await this.page.getByRole("switch", { name }).click();
    await this.settle();
  }

  /** The entries of a menu, which this opens. */
  async menu(name: string) {
    await this.page.getByRole("button", { name, exact: true }).click();
    return this.page.getByRole("menu").locator("[role^=menuitem]");
  }

  async choose(menu: string, item: string | RegExp) {
    await (await this.menu(menu)).filter({ hasText: item }).first().click();
    await expect(this.page.getByRole("menu")).toHaveCount(0);
    await this.settle();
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

  openExample(title: RegExp) {
    return this.choose("Examples", title);
  }

  /** Presses each key, and waits for its result. */
  async type(...keys: string[]) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settle();
    }
  }

  /** Pastes with no field in focus. */
  async paste(text: string) {
    await this.page.evaluate((text) => {
      (document.activeElement as HTMLElement).blur();
      return navigator.clipboard.writeText(text);
    }, text);
    await this.page.keyboard.press("ControlOrMeta+v");
    await this.settle();
  }

  async openEditor() {
    await this.settle();
    // The button knows that the editor is open before the editor is drawn.
    const button = this.page.getByRole("button", { name: "Edit input", exact: true });
    if ((await button.getAttribute("aria-pressed")) === "false") await this.press("Edit input");
    await expect(this.editor).toBeVisible();
  }

  /** Replaces an editor's text through the clipboard. */
  async pasteInto(editor: Locator, text: string) {
    await this.openEditor();
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await editor.press("ControlOrMeta+a");
    await editor.press("ControlOrMeta+v");
    await editor.press("Escape");
    await this.settle();
  }

  async pastePair(before: string, after: string) {
    await this.paste(before);
    await this.openEditor();
    await this.press("Before/after pair");
    await this.pasteInto(this.secondEditor, after);
    await this.press("Close the editor");
  }

  /** Types at the end of the text, and leaves the editor open. */
  async append(text: string) {
    await this.openEditor();
    await this.editor.press("ControlOrMeta+End");
    await this.page.keyboard.type(text);
    await this.settle();
  }

  /** The whole text, of which the editor draws only a part. */
  async editorText(editor = this.editor): Promise<string> {
    await this.openEditor();
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await editor.press("ControlOrMeta+a");
    await editor.press("ControlOrMeta+c");
    await editor.press("Escape");
    return this.clipboard();
  }

  /** Lists the steps that changed nothing too. */
  async unfold() {
    await this.page.getByRole("button", { name: /^Show \d+ unchanged/ }).click();
  }

  async goTo(step: string) {
    if ((await this.step(step).count()) === 0) await this.unfold();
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

/** Opens a link in a window of that size, as its first view. */
export async function openLink(page: Page, address: string, width: number, height: number): Promise<Lanescope> {
  await page.setViewportSize({ width, height });
  await page.goto("about:blank");
  await page.goto(address);
  const app = new Lanescope(page);
  await app.settle();
  return app;
}
