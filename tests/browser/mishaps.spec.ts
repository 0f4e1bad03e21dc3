// Long work, crashes, and input past the limits.

import { truncateSync, writeFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { fieldsOf, fragment } from "./links";
import { mirFunction, returning, X86 } from "./llc";
import { Lanescope, openLink, test } from "./page";

/** Reloads with workers that run `fault` on starting this step. They read the clock before and after each. */
async function sabotage(app: Lanescope, step: string, fault: string) {
  // With no flag, the steps of the first example would come from its recording.
  await app.setFlags("-regalloc=greedy");
  await app.unfold();
  const position = await app.step(step).evaluate((option) => [...(option.parentNode?.children ?? [])].indexOf(option));
  const clock = `{ let reads = 0; performance.now = () => { if (reads++ === ${2 * position}) { ${fault} } return 0; }; }`;
  await app.page.context().route("**/worker-*.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: clock + (await response.text()) });
  });
  await app.page.reload();
}

async function reproducingLink(app: Lanescope) {
  await app.findings.getByRole("button", { name: "Copy a link that reproduces it" }).first().click();
  await expect(app.findings.getByRole("button", { name: "Copied" })).toBeVisible();
  return fieldsOf(await app.clipboard());
}

test("a pass that takes long shows progress, and can be cancelled and run again", async ({ app, page }) => {
  await sabotage(app, "greedy", "for (;;);");
  await expect(page.getByRole("progressbar", { name: "Running greedy" })).toBeVisible();
  // The next worker is sound.
  await page.context().unrouteAll();
  await app.press("Cancel");
  await expect(app.step("greedy")).toBeDisabled();
  await app.goTo("phi-node-elimination");
  await expect(app.rows("PHI").first()).toHaveAttribute("data-change", "editedFrom");

  await app.press("Run again");
  await expect(app.findings).toContainText("Every step is proved");
});

test("a panic is reported with a link, and the text and the earlier steps are still there", async ({ app }) => {
  const text = await app.editorText();
  await sabotage(app, "greedy", 'throw new WebAssembly.RuntimeError("panicked: the queue is sorted");');
  await app.settle();
  await expect(app.findings).toContainText(/restarted.*running greedy: panicked: the queue is sorted/);
  await expect(app.step("greedy")).toContainText("failed");
  await expect(app.step("register-coalescer").getByRole("img")).toHaveAccessibleName(/proved/i);
  await expect(app.rows("UQADD").first()).toBeVisible();
  expect(await reproducingLink(app)).toMatchObject({ source: text, pass: "greedy" });
  expect(await app.editorText()).toBe(text);
});

test("a backend that runs out of memory says so, and takes the next text", async ({
  playwright,
  launchOptions,
  baseURL,
  permissions,
}) => {
  const PAGES = (48 << 20) / 65_536;
  const browser = await playwright.chromium.launch({
    ...launchOptions,
    args: [`--js-flags=--wasm-max-mem-pages=${PAGES}`],
  });
  const app = new Lanescope(await browser.newPage({ baseURL, permissions, serviceWorkers: "block" }));
  await app.page.goto("./");
  const text = X86 + mirFunction("f", `${"$eax = MOV32ri 1\n".repeat(150_000)}RET 0`);
  await app.paste(text);
  await expect(app.findings).toContainText("it ran out of memory");
  expect((await reproducingLink(app)).source === text).toBe(true);

  await app.paste(X86 + mirFunction("f", "RET 0"));
  await expect(app.findings).toContainText("Every step is proved");
  await browser.close();
});

test("a link or a file past its limit is refused, and the draft stays", async ({ app, page }, testInfo) => {
  const draft = X86 + mirFunction("draft", "RET 0");
  await app.paste(draft);
  await page.goto(`./${fragment({ source: " ".repeat(2 ** 26) })}`);
  await expect(app.findings).toContainText("the link holds more than the limit of 64 MiB");

  const path = testInfo.outputPath("long.log");
  writeFileSync(path, "");
  truncateSync(path, 2 ** 28 + 1);
  await page.locator("input[type=file]").setInputFiles(path);
  await expect(app.findings).toContainText("long.log is longer than the limit of 256 MiB");
  expect(await app.editorText()).toBe(draft);
});

test("deeply nested YAML is refused, and a chain of thousands of blocks is not", async ({ app, page }) => {
  await app.paste(`${X86}name: f\nframeInfo:\n  ${"- ".repeat(100_000)}x\nbody: |\n  bb.0:\n    RET 0\n`);
  await expect(app.findings).toContainText(/nest|deep/);
  await expect(app.findings).not.toContainText("backend");

  const blocks = Array.from(
    { length: 5000 },
    (_, number) => `bb.${number + 1}:\n%${number + 1}:gr32 = COPY %${number}`,
  );
  await app.paste(X86 + mirFunction("f", `%0:gr32 = MOV32ri 1\n${blocks.join("\n")}\nRET 0, implicit %5000`));
  await expect(app.findings).toContainText("Every step is proved");
  await app.press("Inspector");
  await page.getByRole("tab", { name: "CFG" }).click();
  await app.search("%4000");
  const listed = page.getByRole("list", { name: "Blocks" }).getByRole("listitem");
  await expect(listed.filter({ hasText: /^bb\.4000%3999$/ })).toBeInViewport();
  expect(await listed.count()).toBeLessThan(50);

  await app.search("bb.2000");
  await app.type("j");
  await expect(listed.locator("[aria-current=true]")).toHaveText(/^bb\.200[01]$/);
  await expect(listed.locator("[aria-current=true]")).toBeInViewport();
});

test("a view that cannot be drawn says so, and the text is still there", async ({ page }) => {
  const draft = X86 + returning("draft", 7);
  const app = await openLink(page, "./", 1366, 768);
  await app.paste(draft);
  // The inspector's tabs are the only part of the page that sets this attribute.
  await page.evaluate(() => {
    const { setAttribute } = Element.prototype;
    Element.prototype.setAttribute = function (name, value) {
      if (value === "tablist") throw new Error("a fault in the tabs");
      setAttribute.call(this, name, value);
    };
  });
  await page.keyboard.press("w");
  await expect(page.getByRole("alert")).toContainText("a fault in the tabs");
  await app.press("Go back to the input");
  expect(await app.editorText()).toBe(draft);
});
