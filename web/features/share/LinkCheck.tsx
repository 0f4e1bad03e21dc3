import { useFreshAnswer } from "../../backend/hooks";
import { usePage } from "../../state/context";
import { indexOfStep, type Step } from "../../state/steps";

/** Says so if this release does not show what the author of a link saw. */
export function LinkCheck({ step: { ask, moment, index } }: { step: Step }) {
  const { state, exploration, isStale } = usePage();
  const { digest, pass, isFromLink } = state;
  const subject = digest && exploration?.isFinished ? moment : undefined;
  const found = useFreshAnswer(ask, [subject], async (explorer) => subject && explorer.digest(subject));
  if (isStale || !exploration?.isFinished || !isFromLink) return null;

  const plan = exploration.run?.plan;
  if (pass && plan && indexOfStep(plan, pass) !== index)
    return <p className="notice">The link names the step {pass}, which this run does not reach.</p>;
  const differs = digest && found && found !== digest;
  return differs ? (
    <p className="notice">This release of Lanescope computes other code here than the link's author saw.</p>
  ) : null;
}
