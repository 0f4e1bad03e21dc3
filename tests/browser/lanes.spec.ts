// For each target, pastes what llc makes of a program, and at every step compares the lanes on screen with the
// intervals that llc computes for that step's MIR.

import { expect } from "@playwright/test";
import { type DrawnStripe, drawnStripes } from "./drawn";
import { compile, exampleIr, liveIntervals, type Range } from "./llc";
import { test } from "./page";

const CASES = [
  { target: "AArch64 NEON", program: "neon", stripes: ["qsub0", "qsub1", "qsub2"] },
  { target: "AArch64 SVE", program: "sve", stripes: ["zsub0", "zsub1", "zsub2"] },
  { target: "RISC-V", program: "rvv", stripes: ["sub_vrm1_0", "sub_vrm1_1", "sub_vrm1_2", "sub_vrm1_3"] },
  { target: "AMDGPU", program: "amdgpu", stripes: ["sub0", "sub1", "sub2", "sub3"] },
  { target: "Hexagon", program: "hvx", stripes: ["vsub_lo", "vsub_hi"] },
  { target: "Thumb-2", program: "mve", stripes: ["ssub_0", "ssub_3"] },
  { target: "X86", program: "x86", stripes: ["sub_8bit"] },
];

test.use({ viewport: { width: 2200, height: 1800 } });

function expectVirtualRegisters(drawn: DrawnStripe[], intervals: Map<string, Range[]>) {
  const virtual = drawn.filter(({ register }) => register.startsWith("%"));
  const live = new Set(virtual.filter(({ segments }) => segments.length > 0).map(({ register }) => register));
  expect([...live].sort()).toEqual([...intervals.keys()].filter((name) => name.startsWith("%")).sort());

  for (const { register, name, lanes, segments } of virtual) {
    const [main, ...subranges] = intervals.get(register) ?? [];
    const ranges = subranges.length > 0 ? subranges.filter((range) => (range.lanes as bigint) & lanes) : [main];
    for (const range of ranges.length > 0 ? ranges : [undefined]) {
      expect(segments, `${register} ${name}`).toEqual(range?.segments ?? []);
    }
  }
}

/** Returns how many units were compared: llc prints only those that are live into a block. */
function expectUnits(drawn: DrawnStripe[], intervals: Map<string, Range[]>): number {
  const units = [...intervals].filter(([name]) => !name.startsWith("%"));
  for (const [unit, [range]] of units) {
    expect(drawn.find((stripe) => stripe.units.includes(unit))?.segments, unit).toEqual(range?.segments);
  }
  return units.length;
}

for (const { target, program, stripes } of CASES) {
  test(`${target}: the lanes drawn at every step are llc's intervals`, async ({ app, page }) => {
    await app.paste(compile(exampleIr(program)));
    await app.withOptions((options) => options.getByRole("switch", { name: "Subregister liveness" }).check());
    await app.unfold();
    await app.choose("View", "Result only");
    await app.goTo("input");
    await expect(app.findings).toContainText("None.");

    const labels = new Set<string>();
    for (const step of await app.steps.all()) {
      await test.step(await step.innerText(), async () => {
        await expect(step).toHaveAttribute("aria-selected", "true");
        await app.settle();
        const drawn = await drawnStripes(app.code);
        const intervals = liveIntervals(await app.mirOfStep(), ["-enable-subreg-liveness"]);
        expectVirtualRegisters(drawn, intervals);
        expect(expectUnits(drawn, intervals)).toBeGreaterThan(0);
        for (const label of await app.code.locator(".cap text").allTextContents()) labels.add(label);
        await page.keyboard.press("]");
      });
    }

    expect([...labels]).toEqual(expect.arrayContaining(stripes));
    await expect(app.selectedStep).toHaveText(/^postrapseudos/);
    await expect(app.code.getByRole("button", { name: /^%/ })).toHaveCount(0);
  });
}
