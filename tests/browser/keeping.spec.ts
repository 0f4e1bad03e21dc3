// Typed text is never lost, and nothing that the page set for one text carries over to the next.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { fragment } from "./links";
import { compile, exampleIr, returning, X86 } from "./llc";
import { Lanescope, openLink, test } from "./page";
import { Learner } from "./workshop";

const DRAFT = X86 + returning("draft", 1);

/** Closes the page, and opens a new one in the same profile. */
async function comeBack({ page }: Lanescope): Promise<Lanescope> {
  const app = new Lanescope(await page.context().newPage());
  await page.close();
  await app.page.goto("./");
  await app.settle();
  return app;
}

async function reload(app: Lanescope) {
  await app.page.reload();
  await app.settle();
}

test("an example does not take the draft's place, even after Back", async ({ app, page }) => {
  await app.paste(DRAFT);
  await app.append("# typed");
  await app.openExample(/HVX/);
  await page.goBack();
  await expect(app.functions).toHaveValue("draft");
  await app.openExample(/SVE/);
  await app.type("]");
  expect(await (await comeBack(app)).editorText()).toBe(`${DRAFT}# typed`);
});

test("Back undoes no edit, and every recent text can be reopened", async ({ app, page }) => {
  await app.paste(X86 + returning("older", 1));
  await app.paste(DRAFT);
  await app.append("# typed");
  await app.type("Escape");
  await page.goBack();
  await expect(app.functions).toHaveValue("older");
  await app.type("]");
  await reload(app);
  await expect(app.functions).toHaveValue("older");

  await app.choose("Open", /^draft/);
  await expect(app.functions).toHaveValue("draft");
  expect(await app.editorText()).toBe(`${DRAFT}# typed`);
  await expect(await app.menu("Open")).toHaveText([/^Open file/, /^draft/, /^older/]);
});

test("Ctrl+Z undoes typing, also after the editor was closed, and never the text itself", async ({ app }) => {
  await app.paste(DRAFT);
  await reload(app);
  await app.append("#");
  await app.press("Close the editor");
  await app.openEditor();
  for (const _ of [1, 2, 3]) await app.editor.press("ControlOrMeta+z");
  expect(await app.editorText()).toBe(DRAFT);
});

test("flags typed without Enter, and the second half of a pair that is switched off, are kept", async ({
  app,
  page,
}) => {
  await app.pastePair(DRAFT, `${DRAFT}# second`);
  await app.openEditor();
  await app.press("Before/after pair");
  await app.optionsButton.click();
  await page.getByRole("textbox", { name: "Flags" }).pressSequentially("-regalloc=basic");
  await reload(app);
  await expect(app.step("regallocbasic")).toBeVisible();
  await app.openEditor();
  await app.press("Before/after pair");
  expect(await app.editorText(app.secondEditor)).toBe(`${DRAFT}# second`);
});

test("a write that storage refuses is reported, and leaves the last draft whole", async ({ app, page }) => {
  await app.paste(DRAFT);
  await expect(await app.menu("Open")).toHaveText([/^Open file/, /^draft/]);
  await app.type("Escape");
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("The quota has been exceeded.", "QuotaExceededError");
    };
  });
  await app.paste(X86 + returning("refused", 2));
  await expect(page.getByRole("alert")).toContainText(/could not keep your text.*quota/);
  await app.openExample(/HVX/);
  await page.goBack();
  await expect(app.functions).toHaveValue("refused");
  expect(await (await comeBack(app)).editorText()).toBe(DRAFT);
});

test("two tabs that edit one text keep both versions", async ({ app, context }) => {
  await app.paste(DRAFT);
  await expect(await app.menu("Open")).toHaveCount(2);
  await app.type("Escape");
  const other = await openLink(await context.newPage(), "./", 1366, 768);
  await other.append("# other");
  await app.append("# own");
  await reload(other);
  expect(await other.editorText()).toBe(`${DRAFT}# other`);
  await reload(app);
  expect(await app.editorText()).toBe(`${DRAFT}# own`);
});

test("steps add nothing to history, and a browser that refuses writes to it blanks nothing", async ({ app, page }) => {
  const length = await page.evaluate(() => history.length);
  await app.type("]", "]", "[");
  expect(await page.evaluate(() => history.length)).toBe(length);
  await page.evaluate(() => {
    history.pushState = history.replaceState = () => {
      throw new DOMException("Attempt to use history more than 100 times per 30 seconds", "SecurityError");
    };
  });
  await app.paste(DRAFT);
  await app.type("]");
  await expect(app.code).toContainText("MOV32ri 1");
});

test("what the page set for one text does not carry over to a paste, and what the user set does", async ({
  app,
  page,
}) => {
  const x86 = compile(exampleIr("x86"));
  async function expectPlainRun() {
    await expect(app.findings).toContainText("Every step is proved");
    await expect(app.step("virtregrewriter")).toBeVisible();
    await expect(app.optionsButton).toHaveText(/^Options: x86_64\S*$/);
  }
  await app.choose("Step", "Edit from here");
  await app.pasteInto(app.editor, x86);
  await expectPlainRun();

  const pair = { source: DRAFT, after: DRAFT, flags: ["-mtriple=aarch64", "-replay-bug=no-init-undef"] };
  await page.goto(`./${fragment(pair)}`);
  await expect(app.optionsButton).toContainText("1 bug");
  await app.pasteInto(app.editor, x86);
  await expectPlainRun();

  await app.setOption("Target", "aarch64-linux-gnu");
  await app.paste(DRAFT);
  await expect(app.findings).toContainText("-mtriple=aarch64-linux-gnu");
  await app.press("Remove the flag");
  await expectPlainRun();
});

test("a draft and lesson progress open as release 0.1 stored them", async ({ page }) => {
  const stored = JSON.parse(readFileSync(new URL("stored/release-0.1.json", import.meta.url), "utf8"));
  await page.goto("./service-worker.js");
  await page.evaluate(async ({ localStorage: items, texts: [[key, texts]] }) => {
    Object.assign(localStorage, items);
    const opening = indexedDB.open("keyval-store");
    opening.onupgradeneeded = () => opening.result.createObjectStore("keyval").put(texts, key);
    await new Promise((resolve) => opening.addEventListener("success", resolve));
  }, stored);

  const app = await openLink(page, "./", 1366, 768);
  await expect(app.selectedStep).toHaveText(/^regallocbasic/);
  await expect(app.region("Note")).toContainText("A note of my own.");
  expect(await app.editorText()).toBe(stored.texts[0][1].source);
  await app.paste(DRAFT);
  await expect(await app.menu("Open")).toHaveText([/^Open file/, /^draft/, /^stored/]);

  const learner = new Learner(page);
  await learner.open("lanes/which-lanes-are-live");
  await expect(learner.outcome).toContainText(/^Right/);
});
