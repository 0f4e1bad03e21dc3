import { expect, test } from "vitest";
import { markdownReport } from "./report";

const facts = {
  function: "f",
  triple: "x86_64",
  step: "greedy",
  compiler: "llc",
  findings: [],
  command: "llc input.mir",
};
const report = (input: number, output: number, address: number) =>
  markdownReport({ ...facts, input: "i".repeat(input), output: "o".repeat(output), address: "a".repeat(address) });

test("a report gives up its link and then its result to fit a GitHub comment", () => {
  expect(report(100, 100, 100)).toMatch(/iii.*ooo.*aaa/s);
  for (const text of [report(30_000, 30_000, 10_000), report(40_000, 40_000, 10_000)]) {
    expect(text.length).toBeLessThanOrEqual(65_536);
    expect(text).toContain("iii");
  }
});

test("a report that cannot fit says so first, and is whole", () => {
  expect(report(70_000, 100, 100)).toMatch(/^> This report is too long.*iii.*ooo/s);
});
