// Says whose step this is and what the checker made of it, and offers what can be done with it.

import { useState } from "react";
import type { Origin } from "../../backend/model";
import { usePage } from "../../state/context";
import { toggled } from "../../state/flags";
import { stateOf } from "../../state/state";
import type { Step } from "../../state/steps";
import { CopyButton } from "../../ui/Dialog";
import { useKeys } from "../../ui/keys";
import { describeVerdict, VerdictMark } from "../findings/VerdictMark";
import { About } from "./About";

const WHOSE: Record<Origin, string> = {
  input: "As it was read.",
  pass: "This step was computed by Lanescope, not by llc.",
  off: "This pass is switched off.",
  llc: "This is llc's own dump.",
  given: "This is the second text of the pair.",
};

export function StepBar({ step }: { step: Step }) {
  const { state, exploration, dispatch, show } = usePage();
  const [showsAbout, setShowsAbout] = useState(false);
  const { name, origin, moment, verdict, ask } = step;
  const isOurs = origin === "pass" || origin === "off";
  const isCheckedLater =
    step.index > 0 && origin !== "off" && !verdict && step.index < (exploration?.run?.verdicts.length ?? 0);
  const hasResult = moment?.step === step.index;

  const skip = () => isOurs && dispatch({ type: "request", request: { skip: toggled(state.skip, name) } });
  const base = () => show({ base: state.base === name ? undefined : name });
  useKeys({ skip, base });

  async function editFromHere() {
    const { source, flags } = await ask((explorer) => explorer.continuation(step.index));
    dispatch({ type: "open", state: stateOf({ source, flags, pack: state.pack, layout: state.layout }) });
  }

  return (
    <>
      <div className="step-bar">
        <p title={verdict && describeVerdict(verdict)}>
          {WHOSE[origin]} {!step.isInLlc && "llc-22 has no such pass. "}
          {isCheckedLater && "It is checked together with the rewriter."}
          {verdict && verdict.kind !== "findings" && (
            <>
              <VerdictMark verdict={verdict} /> {describeVerdict(verdict)}
            </>
          )}
        </p>
        {step.manual.length > 0 && (
          <button
            type="button"
            className="control"
            aria-pressed={showsAbout}
            onClick={() => setShowsAbout(!showsAbout)}
          >
            About this pass
          </button>
        )}
        {isOurs && (
          <button type="button" className="control" onClick={skip}>
            {origin === "off" ? "Switch on" : "Switch off"}
          </button>
        )}
        {origin === "llc" && (
          <button
            type="button"
            className="control"
            aria-pressed={state.resume === name}
            disabled={!hasResult}
            onClick={() =>
              dispatch({
                type: "request",
                request: { resume: state.resume === name ? undefined : name },
                view: { pass: name },
              })
            }
          >
            Continue with our backend
          </button>
        )}
        {state.base && state.base !== name ? (
          <button type="button" className="control chosen" onClick={() => show({ base: undefined })}>
            Stop diffing from {state.base}
          </button>
        ) : (
          <button
            type="button"
            className="control"
            aria-pressed={state.base === name}
            disabled={!hasResult}
            onClick={base}
          >
            Diff from here
          </button>
        )}
        <button type="button" className="control" disabled={!hasResult} onClick={editFromHere}>
          Edit from here
        </button>
        <CopyButton key={step.index} disabled={!moment} text={() => ask((explorer) => explorer.mir(moment?.step ?? 0))}>
          Copy MIR
        </CopyButton>
      </div>
      {showsAbout && step.manual.length > 0 && <About step={step} />}
    </>
  );
}
