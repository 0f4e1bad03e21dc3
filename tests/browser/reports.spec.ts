// The user's own llc run: its replay, why it spills, and where two logs part.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { expectAccessible } from "./accessibility";
import { exampleIr, log } from "./llc";
import { openLink, test } from "./page";

const mixLog = () => log(exampleIr("logs/mix"), ["-print-after-all"]);

test("a log of a spilling loop leads from the ranked functions to the reason for a reload", async ({ app, page }) => {
  await app.paste(mixLog());
  await app.functions.selectOption("first");
  await app.press("Spills");
  const functions = page.getByRole("toolbar", { name: "Functions by cost" }).getByRole("button");
  await expect(functions).toHaveText([/^mix .*1 store, 1 reload/, /^first/]);
  await functions.first().click();
  await expect(page.getByRole("toolbar", { name: "Loops by cost" }).getByRole("button").first()).toContainText("bb.1");
  const why = app.region("Why it spills");
  await expect(why).toContainText("7 are live across a call that preserves 6");

  await why.getByRole("button", { name: /^reload/ }).click();
  await expect(app.highlighted).toContainText("MOV64rm %stack.0");
  const causes = page.getByRole("list", { name: "Why this instruction is here" }).getByRole("listitem");
  await expect(causes.last()).toContainText(/lives in %stack\.0/);
  await expect(causes.filter({ hasText: "clobbered by a call" }).first()).toBeVisible();
  await expectAccessible(page);

  await causes.first().getByRole("button").click();
  await expect(app.code.getByRole("heading", { name: /^In greedy/ })).toBeVisible();
  await expect(app.selectedStep.getByRole("img", { name: "same as llc" })).toBeVisible();
  await app.type(".", ",");
  await expect(app.decisions.and(page.locator("[aria-selected=true]"))).toHaveCount(1);
});

test("a step that our pass does not reproduce says where it differs, and whose the decisions are", async ({ app }) => {
  const text = mixLog();
  const dump = text.indexOf("(register-coalescer)");
  await app.paste(text.slice(0, dump) + text.slice(dump).replace("XOR64rr", "OR64rr"));
  await app.goTo("register-coalescer");
  await expect(app.selectedStep.getByRole("img", { name: "differs from llc" })).toBeVisible();
  await expect(app.region("Replay")).toContainText(/decisions from there on are ours.* OR64rr.*XOR64rr/);
});

test("logs of llc-19 and llc-22 open at their first difference, are ranked, and have a link", async ({ app, page }) => {
  const file = (version: number) => ({
    name: `llc-${version}.log`,
    mimeType: "text/plain",
    buffer: readFileSync(new URL(`../../web/examples/logs/splat-${version}.log`, import.meta.url)),
  });
  await page.locator("input[type=file]").setInputFiles([file(22), file(19)]);
  await expect(app.selectedStep).toHaveText(/^greedy .*≠ old/);
  const [old, recent] = [app.code.locator(".pane").first(), app.code.locator(".pane").last()];
  await expect(old).toContainText(/Old log, after greedy.*%stack\.0/);
  await expect(recent).not.toContainText("%stack.0");

  await app.press("All functions");
  const functions = page.getByRole("toolbar", { name: "Functions by change in cost" }).getByRole("button");
  await expect(functions).toHaveText([/^fill_twice -4\.0 parts at greedy/, /^fill_once/]);
  await expect(app.region("Where the logs part").getByRole("row", { name: /^greedy / })).toContainText("1 / 1 /");
  await expectAccessible(page);

  await app.type("s");
  const reader = await openLink(page, await page.getByRole("textbox", { name: "Link" }).inputValue(), 1366, 768);
  await expect(reader.region("Where the logs part")).toContainText("They first differ after greedy");
  await expect(reader.code).not.toContainText("computes other code");
});

test("a search for a register that a pass has removed leads to what became of it", async ({ app, page }) => {
  await app.paste(mixLog());
  await app.goTo("postrapseudos");
  await page.getByRole("searchbox", { name: "Search" }).fill("%0");
  await app.type("Enter");
  await expect(app.code.getByRole("status")).toHaveText("Not in this step: see History");
  const history = page.getByRole("toolbar", { name: "Decisions about %0" });
  await expect(history).toContainText(/register-coalescer.*%0.*virtregrewriter.*is written as/);
});
