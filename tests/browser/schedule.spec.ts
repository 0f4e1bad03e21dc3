// The scheduler's step, in our own run and in a log of llc's.

import { expect } from "@playwright/test";
import { expectAccessible } from "./accessibility";
import { log } from "./llc";
import { test } from "./page";

const MACHINE = "-mtriple=riscv64 -mattr=+m -enable-misched -misched-prera-direction=topdown";

const MIR = `# RUN: llc ${MACHINE}
---
name: combine
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $x10
    %0:gpr = COPY $x10
    %1:gpr = LW %0, 0 :: (load (s32))
    %2:gpr = MUL %1, %1
    %3:gpr = LW %0, 100 :: (load (s32))
    %4:gpr = ADD %2, %3
    %5:gpr = LW %0, 200 :: (load (s32))
    %6:gpr = XOR %4, %5
    SW %6, %0, 400 :: (store (s32))
    PseudoRET
...
`;

const FLAGS = [...MACHINE.split(" "), "-x=mir", "-start-before=detect-dead-lanes", "-print-after-all"];

for (const [source, text] of [
  ["our run", () => MIR],
  ["a log", () => `$ llc ${MACHINE}\n${log(MIR, FLAGS)}`],
] as const) {
  test(`the scheduler's step in ${source} has moves, pressure, dependences and candidates`, async ({ app, page }) => {
    await app.paste(text());
    await app.goTo("machine-scheduler");
    await expect(app.selectedStep).toContainText("↕2");
    await expect(app.code.locator(".row[data-change=movedDown], .row[data-change=movedUp]")).toHaveCount(2);
    await expect(app.code.locator(".row[data-change=removed]")).toHaveCount(0);

    await app.press("Show the pressure before and after, and the dependences");
    const chart = app.region("Pressure before and after");
    await expect(chart).toContainText("gpr: peak 3 → 4");
    await chart.getByTitle("%3 = LW").last().click();
    await expect(app.region("Dependences")).toContainText(/It follows.*%0 = COPY.*It precedes.*data in %3, 4 cycles/);
    await expect(app.region("Pick")).toContainText(/the top, in cycle 1.*It beat.*%5 = LW.*\(ORDER\)/);
    await expectAccessible(page);

    await page.getByRole("toolbar", { name: "It precedes" }).getByRole("button").first().click();
    await expect(app.highlighted).toContainText("ADD");
  });
}
