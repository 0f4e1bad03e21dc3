import { usePage } from "../../state/context";
import { commandLine } from "../../state/flags";
import { replayOf, type Step } from "../../state/steps";

/** What a reader must know before taking our pass's decisions for those of llc. */
export function ReplayNotice({ step }: { step: Step }) {
  const replayed = replayOf(usePage().exploration?.run, step.index);
  if (!replayed) return null;
  const { difference, failure, caveats, bug, assumed } = replayed;
  if (!difference && !failure && !bug && assumed.length === 0) return null;
  return (
    <section className="notice" aria-label="Replay">
      {difference && (
        <>
          Lanescope's pass first differs from llc's in {difference.block}, so the decisions from there on are ours. llc
          has <code>{difference.first}</code>, and Lanescope <code>{difference.second}</code>.{" "}
        </>
      )}
      {failure && `Lanescope's pass could not replay this step: ${failure}. `}
      {caveats[0] && `${caveats[0]} `}
      {bug && (
        <>
          <b>This is a known bug of LLVM's.</b> The step is the same only with <code>-replay-bug={bug.name}</code>.{" "}
          {bug.summary}{" "}
        </>
      )}
      {assumed.length > 0 && (
        <>
          The replay assumes <code>{commandLine(assumed)}</code>, which the log does not show.
        </>
      )}
    </section>
  );
}
