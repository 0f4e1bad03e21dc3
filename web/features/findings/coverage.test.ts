import { expect, test } from "vitest";
import { describeCoverage, markOf } from "./coverage";

const proved = { proved: 3, tested: 0, undecided: 0 };

test("an all-clear says what it covers", () => {
  expect(describeCoverage([proved, proved], "both functions")).toBe("Every step is proved: 6 steps of both functions.");
});

test.each([
  [{ tested: 1 }, "1 only tested on samples", " ≈"],
  [{ undecided: 2 }, "2 undecided", " ?"],
  [{ failure: "unknown class" }, "1 function not checked to the end", " ?"],
])("%j is no proof", (gap, words, mark) => {
  const sentence = describeCoverage([proved, { ...proved, ...gap }], "both functions");
  expect(sentence).toContain(words);
  expect(sentence).not.toContain("Every step");
  expect(markOf({ ...proved, ...gap })).toBe(mark);
});
