// Takes the whole workshop. The lessons hold no answers, so those here were worked out from their code.

import { expect } from "@playwright/test";
import { goOffline } from "./offline";
import { type Learner, test } from "./workshop";

/** By the step's title: a right answer, a wrong one, and what the wrong one must be told. */
const ANSWERS: Record<string, [right: string, wrong: string, told: RegExp]> = {
  "Be the allocator": [
    "%ptr → $x0, %a → $x1, %b → $x2, %sum → $x2, %mix → $x1",
    "%ptr → $x0, %a → $x1, %b → $x2, %sum → $x1, %mix → $x1",
    /%a and %sum would both be in \$x1 at 64r/,
  ],
  "Round a loop": ["%node, %fill", "%node", /%fill is live.*STRXui/],
  "Which lanes are live?": ["%rgba.qsub0, %rgba.qsub1", "%rgba.qsub1", /%rgba.qsub0 is live.*SUBv16i8/],
  "Kept or overwritten?": ["%xyz.qsub1, %xyz.qsub2", "%xyz.qsub0, %xyz.qsub1, %xyz.qsub2", /%xyz.qsub0 is dead/],
  "One word more": ["%xyz.qsub1", "%xyz.qsub1, %xyz.qsub2", /%xyz.qsub2 is dead/],
  "Passed along": ["%pair.qsub0, %pair.qsub1", "%pair.qsub0", /%pair.qsub1 is live.*COPY/],
  "A PHI in a loop": ["%step, %now, %next", "%start, %step, %now, %next", /%start is dead/],
  "Live at the same time": ["Yes", "No", /hold the same value/],
  "One of them changes": ["No", "Yes", /MOVKXi.*%old is live/],
  "The rule, lane by lane": ["Yes", "No", /After LDRQui at 64B, %old.qsub1 is dead/],
  "Swapping halves": ["Yes", "No", /qqq/],
  "Who has to go?": ["%bias", "%scale", /%item evicts %bias/],
  "Three registers, without lanes": [
    "It cannot be done",
    "%rgb → $q0_q1_q2, %gain → $q0, %g → $q1, %b → $q2",
    /%rgb.qsub0 and %gain would both be in \$q0.*Nothing reads it again/,
  ],
  "Three registers, with lanes": [
    "%rgb → $q0_q1_q2, %gain → $q0, %g → $q1, %b → $q2",
    "It cannot be done",
    /One way that works.*%gain → \$q0/,
  ],
  "Halving a group": ["%wide → $v8m2, %out → $v10", "%wide → $v8m2, %out → $v9", /is early-clobber/],
  "Half a source": ["%wide.sub_vrm1_0", "%wide.sub_vrm1_0, %wide.sub_vrm1_1", /%wide.sub_vrm1_1 is undefined/],
  "From select to AND": ["generic-combiner", "None of them", /poison/],
  "Is it always needed?": ["None of them", "generic-combiner", /finds no fault/],
  "Find the pass": [
    "machine-cp",
    "register-coalescer",
    /proves that register-coalescer.*After machine-cp(?!.*\$w8).*\$[wx]0/,
  ],
};

async function takeEveryLesson(learner: Learner) {
  const { page, title, exercise, outcome } = learner;
  const lessons = page.getByRole("list", { name: "Lessons" }).getByRole("listitem");
  await lessons.first().getByRole("link").click();
  const answered: string[] = [];
  for (let isLast = false; !isLast; ) {
    await learner.settle();
    // Among them is anything that a step names and its run does not have.
    expect(await learner.mistakes.allTextContents()).toEqual([]);
    const name = await title.innerText();
    if ((await page.getByRole("navigation").locator("[aria-current=step].asks").count()) > 0) {
      expect(ANSWERS, "an exercise needs its answers here").toHaveProperty([name]);
      const [right, wrong, told] = ANSWERS[name] as [string, string, RegExp];
      await learner.answer(wrong.split(", "));
      await expect(outcome, name).toContainText("Not quite");
      await expect(outcome, name).toContainText(told);
      await learner.press("Try again");
      await expect(exercise.getByRole("button", { pressed: true })).toHaveCount(0);
      await learner.answer(right.split(", "));
      await expect(outcome, name).toContainText(/^Right/);
      answered.push(name);
    }
    const next = page.getByRole("link", { name: /^(Next|Next lesson|Finish)$/ });
    isLast = (await next.innerText()) === "Finish";
    await next.click();
    await expect(title.filter({ hasText: name })).toHaveCount(0);
  }

  expect(answered).toEqual(Object.keys(ANSWERS));
  await expect(lessons).toHaveCount(14);
  for (const lesson of await lessons.all()) await expect(lesson).toContainText(/(\d+) of \1 steps(\d+) of \2 right/);
}

test.describe(() => {
  test.use({ serviceWorkers: "allow" });

  test("every lesson can be taken to its end without a network, after one visit to their list", async ({
    learner,
    page,
  }) => {
    test.slow();
    await goOffline(page);
    await takeEveryLesson(learner);
  });
});

/** What a projector of 1280 by 720 would cut off. */
function cutOff(learner: Learner): Promise<string[]> {
  return learner.page.evaluate(() => {
    const cut: string[] = [];
    const article = document.querySelector("article") as HTMLElement;
    if (article.scrollHeight > article.clientHeight) cut.push("the text");
    for (const part of document.querySelectorAll(".finding-bar > div")) {
      if (part.scrollHeight > part.clientHeight + 1) cut.push("the finding");
    }
    const edge = (element: Element | null) => (element as Element).getBoundingClientRect();
    const [listing, header] = [edge(document.querySelector(".listing")), edge(document.querySelector(".pane-header"))];
    for (const row of document.querySelectorAll(".row:has(code)")) {
      const isTaught = row.matches("[aria-current=true], .evidence");
      if (isTaught && (edge(row).top < header.bottom - 2 || edge(row).bottom > listing.bottom + 2))
        cut.push(`the row ${row.textContent}`);
      const ends = [...(row.querySelector("code") as Element).children].map((token) => edge(token).right);
      if (Math.max(...ends) > edge(row).right + 1) cut.push(`the end of ${row.textContent}`);
    }
    return cut;
  });
}

test("on a projector, one button shows all of every step, and leaves no answer revealed", async ({ learner, page }) => {
  test.slow();
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto("./?projector#lesson/slots");
  await expect(page.getByRole("button", { name: "Copy link" })).toBeInViewport();
  await expect(page.getByRole("button", { name: "Explore", exact: true })).toBeInViewport();
  const cut: string[] = [];
  let answers = 0;
  for (let address = page.url(); !address.endsWith("#lesson"); address = page.url()) {
    await learner.settle();
    const title = await learner.title.innerText();
    while (page.url() === address) {
      await learner.settle();
      cut.push(...(await cutOff(learner)).map((part) => `${title}: ${part}`));
      const wasAsking = (await page.getByRole("button", { name: "Show the answer" }).count()) > 0;
      await page.keyboard.press("PageDown");
      if (wasAsking && (await page.locator("article[aria-busy=true], .outcome").count()) > 0) answers++;
    }
    await expect(learner.title.filter({ hasText: title })).toHaveCount(0);
  }
  expect(cut).toEqual([]);
  expect(answers).toBe(Object.keys(ANSWERS).length);

  await page.goto("./?projector#lesson/slots/round-a-loop");
  await learner.settle();
  await expect(learner.exercise).toBeVisible();
  await expect(learner.outcome).toHaveCount(0);
});
