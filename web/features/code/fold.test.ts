import { expect, test } from "vitest";
import { foldLine, widthOf } from "./fold";

/** Changed text stands between brackets. */
function check(line: string, columns: number, expected: string, register?: string) {
  const pieces = line.split(/[[\]]/).map((text, index) => ({ text, changed: index % 2 === 1 }));
  const parts = foldLine(pieces, columns, register);
  expect(parts.map(({ text, fold }) => (fold ? { dots: "…", hidden: "" }[fold] : text)).join("")).toBe(expected);
  expect(widthOf(parts)).toBe(expected.length);
  expect(parts.map(({ text }) => text).join("")).toBe(line.replace(/[[\]]/g, ""));
}

const LOAD = "%5:qqq = LD3Threev16b %0, implicit $sp :: (load (s384) from %ir.p)";

test("a line that fits is left alone", () => {
  check(LOAD, 80, LOAD);
});

test("the memory operand goes first, then implicit operands, then the class", () => {
  check(LOAD, 50, "%5:qqq = LD3Threev16b %0, implicit $sp :: …");
  check(LOAD, 35, "%5:qqq = LD3Threev16b %0… :: …");
  check(LOAD, 20, "%5:… = LD3Threev16b %0… :: …");
});

test("what changed stays, and so does the selected register", () => {
  check("RET implicit $x0, implicit $x1, [implicit $x2]", 32, "RET implicit $x0…, implicit $x2");
  check("RET 0, implicit $x1, implicit $x10", 20, "RET 0, implicit $x1…", "$x1");
});

test("a change in a detail is folded only if another change comes before it", () => {
  check("[$q0] = SUB $q0, $q1[, implicit $q0_q1]", 20, "$q0 = SUB $q0, $q1…");
  check("$q0 = SUB $q0, $q1[, implicit $q0_q1]", 32, "$q0 = SUB $q0…, implicit $q0_q1");
});

test("explicit operands make way only for a change beyond the edge", () => {
  check("$q0 = MLA $q1, $q2, $q3, [$q4]", 20, "$q0 = MLA $q1…, $q4");
  check("[$q0] = MLA $q1, $q2, $q3, $q4", 20, "$q0 = MLA $q1, $q2, $q3, $q4");
});

test("renamable goes even where the rewriter has just added it", () => {
  check("[renamable $x8] = ADDXrr [renamable $x9], $x1", 30, "$x8 = ADDXrr $x9, $x1");
});
