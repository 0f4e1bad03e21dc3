import { expect, test } from "vitest";
import { commandLine, describeRun, flagList, flagValue, withBugFlipped, withFlag } from "./flags";

test("a flag that a shell would split or expand is quoted", () => {
  expect(commandLine(["-mattr=+v,-c", "-mcpu=a b", "-x=it's"])).toBe("-mattr=+v,-c '-mcpu=a b' '-x=it'\\''s'");
});

test("a flag is not mistaken for one whose name it starts", () => {
  const flags = ["-mcpu-x=1", "-mcpu=a", "-mcpu=b"];
  expect(flagValue(flags, "mcpu")).toBe("b");
  expect(withFlag(flags, "mcpu", undefined)).toEqual(["-mcpu-x=1"]);
});

test("flipping one bug leaves the others", () => {
  expect(flagList(withBugFlipped(["-replay-bug=a,b", "-replay-bug=c"], "b"), "replay-bug")).toEqual(["a", "c"]);
  expect(withBugFlipped(["-replay-bug=a"], "a")).toEqual([]);
});

test("a run is described by what sets it apart", () => {
  const [on, off] = [
    ["-mtriple=a", "-lanes"],
    ["-mtriple=a", "-lanes", "-lanes=false"],
  ];
  expect([describeRun(on, off), describeRun(off, on)]).toEqual(["with -lanes", "with -lanes=false"]);
  expect(describeRun([], ["-regalloc=fast"])).toBe("without -regalloc=fast");
  expect(describeRun(["-replay-bug=a,b"], ["-replay-bug=a"])).toBe("with the bug b");
});
