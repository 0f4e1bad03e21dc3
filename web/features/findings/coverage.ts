// Says how much of the text the checker has covered, so that an all-clear claims no more than that.

import type { Run } from "../../backend/exploration";
import type { FunctionCheck } from "../../backend/survey";
import { counted } from "../../ui/Section";

/** The verdicts on the function that is on screen. */
export function checkOf({ verdicts, outcomes }: Run): FunctionCheck {
  const count = (kind: string) => verdicts.filter((verdict) => verdict?.kind === kind).length;
  const failure = outcomes.find(({ outcome }) => outcome.failure)?.outcome.failure?.message;
  return { proved: count("proved"), tested: count("tested"), undecided: count("undecided"), failure };
}

export function isProved({ tested, undecided, finding, failure }: FunctionCheck): boolean {
  return tested + undecided === 0 && !finding && !failure;
}

/** For checks without a finding. `subject` is what they cover: "f", or "all 3 functions". */
export function describeCoverage(checks: FunctionCheck[], subject: string): string {
  const total = (kind: "proved" | "tested" | "undecided") => checks.reduce((sum, check) => sum + check[kind], 0);
  const [proved, tested, undecided] = [total("proved"), total("tested"), total("undecided")];
  const steps = proved + tested + undecided;
  const failed = checks.filter(({ failure }) => failure).length;
  if (steps === 0 && failed === 0) return `There is no step to check in ${subject}, only code that verifies.`;
  if (checks.every(isProved)) return `Every step is proved: ${counted(steps, "step")} of ${subject}.`;
  const gaps = [
    tested > 0 && `${tested} only tested on samples`,
    undecided > 0 && `${undecided} undecided`,
    failed > 0 && `${counted(failed, "function")} not checked to the end`,
  ];
  return `Of ${counted(steps, "step")} in ${subject}, ${proved} proved, ${gaps.filter(Boolean).join(", ")}.`;
}

/** What follows a function's name in the list. */
export function markOf(check: FunctionCheck | undefined): string {
  if (!check) return "";
  if (check.finding) return " ✗";
  if (check.failure || check.undecided > 0) return " ?";
  return check.tested > 0 ? " ≈" : " ✓";
}
