import { expect, test } from "vitest";
import { flagList, flagValue, parseFlags, withBugFlipped, withFlag } from "./flags";

test("each of llc's spellings becomes one word", () => {
  expect(parseFlags(" --mtriple aarch64 -mattr -sve --enable-subreg-liveness -regalloc=basic")).toEqual([
    "-mtriple=aarch64",
    "-mattr=-sve",
    "-enable-subreg-liveness",
    "-regalloc=basic",
  ]);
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
