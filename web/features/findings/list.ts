import type { Run } from "../../backend/explore";
import type { Complaint, Failure, FindingView } from "../../backend/model";
import type { View } from "../../state/state";

export interface ListedFinding extends FindingView {
  step: number;
  index: number;
  /** The passes that are to blame: one, or an allocator and its rewriter. */
  culprit: string;
  /** What shows it. */
  view: View;
}

/** In the order of the steps, so that the first is of the first pass that broke a lane. */
export function listFindings({ plan, verdicts }: Run): ListedFinding[] {
  return verdicts.flatMap((verdict, step) => {
    const pass = plan.steps[step]?.name;
    return (verdict?.findings ?? []).map((finding, index) => {
      const instructions = finding.instruction === undefined ? [] : [finding.instruction];
      const view = {
        pass,
        finding: index,
        instructions,
        register: finding.register,
        decision: undefined,
        focus: undefined,
      };
      return { ...finding, step, index, culprit: verdict?.detail ?? pass ?? "", view };
    });
  });
}

/** The steps that failed, and the dumps that disagree with what LLVM printed beside them. */
export function failedSteps({ plan, outcomes }: Run) {
  return outcomes.flatMap(({ outcome: { failure, complaints } }, step) => {
    const pass = plan.steps[step]?.name;
    const listed = (heading: string, { message, instruction, register }: Failure & Partial<Complaint>) => {
      const view: View = { pass, register, instructions: instruction === undefined ? [] : [instruction] };
      return { heading, message, view };
    };
    const own = complaints.map((complaint) => listed(`LLVM's own state at ${pass}`, complaint));
    return failure ? [listed(`${pass} failed`, failure), ...own] : own;
  });
}
