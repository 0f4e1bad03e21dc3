// What surrounds the lessons: progress, the glossary, the projector, and lessons that teachers write.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { expectAccessible } from "./accessibility";
import { fragment } from "./links";
import { Lanescope } from "./page";
import { Learner, test } from "./workshop";

const OWN = readFileSync(new URL("lessons/format-1.md", import.meta.url), "utf8");
const lineOf = (text: string, words: string) => text.slice(0, text.indexOf(words)).split("\n").length;

test("a question hides its answer, and progress outlasts a reload until it is reset", async ({ learner, page }) => {
  await learner.open("lanes/which-lanes-are-live");
  const ribbon = learner.code.locator("[data-register='%rgba']");
  await expect(ribbon).toBeHidden();
  await expect(page.getByRole("region", { name: "Why" })).toHaveCount(0);
  await expect(learner.step).not.toContainText("A hollow dot");
  await expectAccessible(page);

  await learner.answer(["%rgba.qsub0", "%rgba.qsub1"]);
  await page.reload();
  await expect(learner.outcome).toContainText(/^Right/);
  await expect(ribbon).toBeVisible();
  await expect(learner.step).toContainText("A hollow dot");
  await learner.press("Theme");
  await expectAccessible(page);

  await page.getByRole("link", { name: "Lessons" }).click();
  const entry = page.getByRole("listitem").filter({ hasText: "Lanes and masks" });
  await expect(entry).toContainText("1 of 1 right");
  await expectAccessible(page);
  await learner.press("Reset progress");
  await learner.press("Forget them");
  await page.reload();
  await expect(entry).toContainText("5 steps1 exercise");
});

test("neither trying again nor an early arrow erases a right answer, and picks outlast a reload", async ({
  learner,
  page,
}) => {
  await learner.open("lanes/which-lanes-are-live");
  await learner.choice("%rgba.qsub0").click();
  await page.reload();
  await expect(learner.choice("%rgba.qsub0")).toHaveAttribute("aria-pressed", "true");
  await learner.choice("%rgba.qsub1").click();
  await page.getByRole("button", { name: "Check" }).dblclick();
  await expect(learner.outcome).toContainText(/^Right/);
  await learner.press("Try again");
  await expect(learner.outcome).toHaveCount(0);

  await page.goto("./?projector#lesson/lanes/which-lanes-are-live");
  await expect(learner.title).toBeVisible();
  await page.keyboard.press("ArrowRight");
  await expect(learner.outcome).toContainText("The answer");
  await page.goto("./#lesson/lanes/which-lanes-are-live");
  await expect(learner.outcome).toContainText(/^Right/);
  await page.getByRole("link", { name: "Lessons" }).click();
  await expect(page.getByRole("listitem").filter({ hasText: "Lanes and masks" })).toContainText("1 of 1 right");
});

test("the slots do not give an answer away, and a double click does not hide it again", async ({ learner, page }) => {
  await learner.open("lanes/which-lanes-are-live");
  await page.keyboard.press("d");
  await learner.code.getByRole("button", { name: "48B" }).click();
  await learner.settle();
  await expect(learner.code).not.toContainText(/ends|starts/);
  await page.getByRole("button", { name: "Show the answer" }).dblclick();
  await expect(learner.outcome).toContainText("The answer");
  await page.getByRole("button", { name: "Try again" }).dispatchEvent("click", { detail: 2 });
  await learner.settle();
  await expect(learner.outcome).toContainText("The answer");
});

test("a teacher's lesson is listed and reopens at its step, and a changed exercise is asked afresh", async ({
  learner,
  page,
}) => {
  await learner.openFile(OWN);
  await learner.answer(["%pair.qsub1"]);
  await expect(learner.outcome).toContainText(/^Right/);
  await learner.openFile(OWN.replace("own store", "very own store"));
  await expect(learner.step).toContainText("very own");
  await expect(learner.outcome).toContainText(/^Right/);
  await learner.openFile(OWN.replace("after: STRQui %pair.qsub0", "after: LD2Twov4s"));
  await expect(learner.exercise).toContainText("LD2Twov4s");
  await learner.settle();
  await expect(learner.outcome).toHaveCount(0);

  await page.getByRole("link", { name: "3", exact: true }).click();
  await expect(learner.title).toHaveText("By hand");
  await learner.openFile(OWN.replace("## By hand", "## By hand\n\nA new sentence."));
  await expect(learner.step).toContainText("A new sentence.");
  await page.getByRole("link", { name: "Lessons" }).click();
  await page.reload();
  await page.getByRole("link", { name: "Half a pair" }).click();
  await expect(learner.step).toContainText("A new sentence.");
});

test("a register that nothing defines and a misspelt fence are mistakes, and the answer stays hidden", async ({
  learner,
}) => {
  const text = OWN.replace("STRQui %half, %ptr", "STRQui %half, %prt").replace("```exercise", "```excercise");
  await learner.openFile(text);
  await expect(learner.mistakes.filter({ hasText: "nothing defines %prt" })).toContainText(
    `Line ${lineOf(text, "%prt")}:`,
  );
  await expect(learner.mistakes.filter({ hasText: "is taken for exercise" })).toContainText(
    `Line ${lineOf(text, "```excercise")}:`,
  );
  await expect(learner.exercise).toBeVisible();
  await expect(learner.step).not.toContainText("has ended");
});

test("a lesson that names a pass which no longer runs unasked still opens on it", async ({ learner }) => {
  await learner.openFile(OWN.replace("select: %pair.qsub1", "pass: peephole-opt\nselect: %pair.qsub1"));
  await expect(learner.code.getByRole("heading", { name: "After peephole-opt" })).toBeVisible();
  await expect(learner.mistakes).toHaveCount(0);
});

test("an assignment must keep a tie", async ({ learner }) => {
  const code = "bb.0:\n  %a:gr32 = MOV32ri 1\n  %b:gr32 = NEG32r %a, implicit-def dead $eflags\n  RET 0, implicit %b";
  const blocks = [
    "lesson\nformat: 1",
    `mir -mtriple=x86_64\n${code}`,
    "exercise\nask: assign\nregisters: %a %b\nfrom: $eax $ecx",
  ];
  const [format, mir, exercise] = blocks.map((block) => `~~~${block}\n~~~`);
  await learner.openFile(`# Ties\n${format}\n${mir}\n## Negate\n${exercise}`);
  await learner.answer(["%a → $eax", "%b → $ecx"]);
  await expect(learner.outcome).toContainText(/^Not quite.*NEG32r at 32B ties/);
  await learner.press("Try again");
  await learner.answer(["%a → $ecx", "%b → $ecx"]);
  await expect(learner.outcome).toContainText(/^Right/);
});

test("on a phone, a lesson shows its text and its code in either orientation", async ({ learner, page }) => {
  for (const [width, height] of [
    [390, 720],
    [720, 390],
  ] as const) {
    await page.setViewportSize({ width, height });
    await learner.open("lanes/a-stripe-for-each-part");
    await expect(learner.title).toBeInViewport();
    await expect(learner.code.locator(".row[aria-current=true]")).toBeInViewport({ ratio: 0.9 });
    await expect(learner.code.locator("[data-register='%rgb']").last()).toBeInViewport();
    await expect(page.getByRole("link", { name: "Next" })).toBeInViewport();
  }
  await expectAccessible(page);
});

test("a conflict shows as soon as it arises, on its instruction", async ({ learner, page }) => {
  await learner.open("slots/be-the-allocator");
  const conflicts = page.getByRole("list", { name: "Conflicts" }).getByRole("listitem");
  await learner.choice("%a → $x1").click();
  await learner.choice("%b → $x1").click();
  await expect(conflicts).toHaveText(["%a and %b would both be in $x1 at 48r."]);
  await expect(learner.code.locator(".row[aria-current=true]")).toContainText("%b:gpr64 = LDRXui");
  await learner.choice("%b → $x2").click();
  await expect(conflicts).toHaveCount(0);
});

test("a term is defined on hover, and a step opens in the explorer and comes back", async ({ learner, page }) => {
  await learner.open("lanes/a-stripe-for-each-part");
  await learner.step.locator(".term", { hasText: /^lanes$/ }).hover();
  await expect(page.getByRole("tooltip")).toContainText("It is not an element of a vector");

  await learner.press("Explore");
  const app = new Lanescope(page);
  await app.settle();
  await expect(app.highlighted).toContainText("STRQui %rgb.qsub0");
  await page.goBack();
  await expect(learner.title).toHaveText("A stripe for each part");
});

test("a projector has larger type and fewer panes, and the arrows reveal and move", async ({ learner, page }) => {
  await learner.openFile(OWN);
  await learner.settle();
  const heightOfRow = async () => (await learner.code.locator(".row").first().boundingBox())?.height as number;
  const before = await heightOfRow();
  await learner.press("Projector");
  expect(await heightOfRow()).toBeGreaterThan(1.2 * before);

  await page.keyboard.press("ArrowRight");
  await expect(learner.outcome).toContainText("The answer");
  await expect(page.getByRole("region", { name: /^(Why|CFG)$/ })).toHaveCount(1);
  await learner.settle();
  await expect(async () => {
    await page.keyboard.press("ArrowRight");
    expect(page.url()).toContain("the-copy");
  }).toPass();
  await page.reload();
  await expect(page.getByRole("button", { name: "Projector" })).toHaveAttribute("aria-pressed", "true");
  await learner.settle();
  await page.keyboard.press("ArrowLeft");
  await expect(learner.title).toHaveText("Two stores");
});

test("a teacher's lesson opens from a file, and from its link in a new profile", async ({ learner, page, browser }) => {
  await page.goto("./");
  await learner.openFile(`\uFEFF${OWN.replaceAll("\n", " \r\n")}`);
  await learner.settle();
  await expect(learner.mistakes).toHaveCount(0);
  await learner.step.getByText("deinterleaves").hover();
  await expect(page.getByRole("tooltip")).toContainText("To deal elements out");
  await page.getByRole("link", { name: "6", exact: true }).click();
  await learner.press("Copy link");
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();

  const student = new Learner(await browser.newPage({ serviceWorkers: "block" }));
  await student.page.goto(await new Lanescope(page).clipboard());
  await student.answer(["%long"]);
  await expect(student.outcome).toContainText(/^Right.*%short evicts %long/);
  await student.page.context().close();
});

test("each thing that a lesson names and its run lacks is a mistake, with its line", async ({ learner }) => {
  const slips: [string, string, string][] = [
    ["  RET_ReallyLR\n```\n\n```exercise", "  RET_RealyLR\n```\n\n```exercise", "RET_RealyLR"],
    ["select: %pair.qsub1", "select: %pair.qsub2", "no register %pair.qsub2"],
    ["highlight: STRQui %pair.qsub0", "highlight: STRDui", "no instruction here has the words STRDui"],
    ["panes: why, cfg", "pains: why", "unknown key pains"],
    ["`LD2Twov4s` **", "`LD3Threev4s` **", "LD3Threev4s, but this step has no such instruction"],
    ["of `%pair.qsub0` has", "of `%gone` has", "%gone, but this step has no such register"],
    ["copy: %half = COPY", "copy: LD2Twov4s", "is not a copy"],
    ["decision: assign %ptr", "decision: spill %ptr", "makes no decision spill %ptr"],
    ["pass: virtregrewriter", "pass: virtregrewrite", "no pass virtregrewrite. Did you mean virtregrewriter?"],
  ];
  const text = slips.reduce((text, [right, wrong]) => text.replace(right, wrong), OWN);
  await learner.openFile(text);
  for (const [, wrong, message] of slips) {
    await expect(learner.mistakes.filter({ hasText: message })).toContainText(`Line ${lineOf(text, wrong)}:`);
  }
});

test("a lesson's text stays text, and loads nothing", async ({ learner, page, baseURL }) => {
  const markup = '<img src=x onerror="document.title=1"><script>document.title=1</script>';
  const links = "[run](javascript:document.title=1) ![picture](picture.png) [read](#lesson/slots)";
  const source = OWN.replace("Half a pair", markup)
    .replace("Two stores", markup)
    .replace("and each lane", `${markup} ${links}`)
    .replace("To deal", markup);
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await learner.open(fragment({ source }).slice(1));
  await expect(learner.title).toHaveText(markup);
  await expect(learner.step).toContainText(`${markup} [run](javascript:document.title=1) picture read`);
  await expect(learner.step.getByRole("link")).toHaveText(["read"]);
  await expect(page.locator("main").locator("img, script")).toHaveCount(0);
  expect(await page.title()).not.toBe("1");
  expect(requests.filter((url) => !url.startsWith(`${baseURL}assets/`))).toEqual([]);
});

test("a lesson that cannot be opened says why", async ({ learner, page }) => {
  const alert = page.getByRole("alert");
  await page.goto("./#lesson/nothing");
  await expect(alert).toContainText("there is no lesson 'nothing'");
  await page.goto(`./#lesson/${fragment({ source: OWN }).slice(1, 200)}`);
  await expect(alert).toContainText(/cut|damaged/);
  await learner.openFile(OWN.padEnd(2 ** 20 + 1));
  await expect(alert).toContainText("longer than a lesson's limit of 1 MiB");
  await learner.openFile(OWN.replace("format: 1", "format: 2"));
  await expect(learner.mistakes).toHaveText([/^Line 4: this lesson is in format 2/]);
});
