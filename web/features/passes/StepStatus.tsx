import type { Origin } from "../../backend/model";
import { usePage } from "../../state/context";
import { replayOf, type Step } from "../../state/steps";
import { describeVerdict, VerdictMark } from "../findings/VerdictMark";

const WHOSE: Record<Origin, string> = {
  input: "As it was read.",
  pass: "This step was computed by Lanescope, not by llc.",
  off: "This pass is switched off.",
  llc: "This is llc's own dump.",
  given: "This is the second text of the pair.",
};

/** Says what the checker made of the step, and whose step it is. */
export function StepStatus({ step: { index, origin, verdict, isInLlc } }: { step: Step }) {
  const run = usePage().exploration?.run;
  const checked = run?.verdicts.length ?? 0;
  const isCheckedLater = index > 0 && origin !== "off" && !verdict && index < checked;
  const judgement = verdict && describeVerdict(verdict);
  let whose = WHOSE[origin];
  if (!isInLlc) whose += " llc-22 has no such pass.";
  if (replayOf(run, index)?.isSame) whose += " Our pass makes the same code as llc, and gives the decisions.";
  return (
    <p className="step-status" title={[judgement, whose].join("\n").trim()}>
      {verdict && (
        <b>
          <VerdictMark verdict={verdict} /> {judgement}{" "}
        </b>
      )}
      {isCheckedLater && <b>Checked with the rewriter. </b>}
      <span>{whose}</span>
    </p>
  );
}
