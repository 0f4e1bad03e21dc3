// The workshop as a learner finds it: by roles and names.

import { test as base, expect, type Page } from "@playwright/test";
import { failOnErrors } from "./page";

export class Learner {
  constructor(readonly page: Page) {}

  get step() {
    return this.page.getByRole("article", { name: "Step" });
  }

  get title() {
    return this.step.getByRole("heading", { level: 2 });
  }

  get exercise() {
    return this.page.getByRole("region", { name: "Exercise" });
  }

  get outcome() {
    return this.exercise.getByRole("status");
  }

  get code() {
    return this.page.getByRole("region", { name: "Code", exact: true });
  }

  get mistakes() {
    return this.page.getByRole("list", { name: "Mistakes" }).getByRole("listitem");
  }

  /** Waits until a step is drawn in full. */
  async settle() {
    await expect(this.code.locator(".row").first()).toBeAttached({ timeout: 60_000 });
    await expect(this.page.locator("[aria-busy=true]")).toHaveCount(0);
  }

  async open(place: string) {
    await this.page.goto(`./#lesson/${place}`);
    await this.settle();
  }

  async openFile(text: string) {
    const file = { name: "own.md", mimeType: "text/markdown", buffer: Buffer.from(text) };
    await this.page.locator("input[type=file]").setInputFiles(file);
  }

  press(button: string) {
    return this.page.getByRole("button", { name: button, exact: true }).click();
  }

  /** `%3 → $q0` is the choice `$q0` in the row of `%3`. */
  choice(name: string) {
    const [label, row] = name.split(" → ").reverse() as [string, string?];
    const group = this.exercise.getByRole("group", { name: row ?? "Choices", exact: true });
    return group.getByRole("button").filter({ has: this.page.getByText(label, { exact: true }) });
  }

  async answer(choices: string[]) {
    if (choices[0] === "It cannot be done") return this.press(choices[0]);
    for (const name of choices) await this.choice(name).click();
    await this.press("Check");
  }
}

/** Opens the table of contents. */
export const test = base.extend<{ learner: Learner }>({
  learner: ({ page }, use) =>
    failOnErrors(page, async () => {
      await page.goto("./#lesson");
      await use(new Learner(page));
    }),
});
