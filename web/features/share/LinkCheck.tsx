import { useAnswer } from "../../backend/hooks";
import { usePage } from "../../state/context";
import type { Step } from "../../state/steps";

/** Says so if this release does not show what the author of a link saw. */
export function LinkCheck({ step: { ask, moment, name } }: { step: Step }) {
  const { state, exploration, isStale } = usePage();
  const { digest, pass, isFromLink } = state;
  const subject = digest && exploration?.isFinished ? moment : undefined;
  const found = useAnswer(
    ask,
    [subject],
    async (explorer) => subject && { ask, digest: await explorer.digest(subject) },
  );
  if (isStale || !exploration?.isFinished || !isFromLink) return null;

  if (pass && pass !== name)
    return <p className="notice">The link names the step {pass}, which this run does not reach.</p>;
  const differs = digest && found?.ask === ask && found.digest !== digest;
  return differs ? (
    <p className="notice">This release of Lanescope computes other code here than the link's author saw.</p>
  ) : null;
}
