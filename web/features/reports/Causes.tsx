import "./reports.css";
import type { Ask } from "../../backend/exploration";
import { useFreshAnswer } from "../../backend/hooks";
import { usePage } from "../../state/context";
import { replayOf } from "../../state/steps";
import { Prose } from "../../ui/Section";

interface Props {
  ask: Ask;
  step: number;
  instruction: number;
  /** The user has asked for these, and not merely selected the instruction. */
  isAsked?: boolean;
}

function scrollIntoView(list: HTMLElement | null) {
  list?.scrollIntoView({ block: "nearest" });
}

/** The allocator's decisions that led to a reload, a store or a leftover copy. Nothing for another instruction. */
export function Causes({ ask, step, instruction, isAsked }: Props) {
  const { exploration, state, show } = usePage();
  const run = exploration?.run;
  // The causes are of finished code, and of a log only once it has been replayed.
  const isKnown = exploration?.isFinished && state.decision === undefined;
  const causes = useFreshAnswer(ask, [step, instruction, isKnown], async (explorer) =>
    isKnown ? explorer.causes(step, instruction) : [],
  );
  if (!causes) return <div aria-busy />;
  if (isAsked && exploration && !exploration.isFinished) return <p className="aside">The causes follow the checks.</p>;
  if (causes.length === 0) {
    const isReplayed = replayOf(run, step)?.isSame ?? run?.plan.steps[step]?.origin !== "llc";
    const reason = isReplayed
      ? "The allocator made no decision about it."
      : "Its causes are unknown, since Lanescope's allocator does not make this code again.";
    return isAsked && isKnown ? <p className="aside">{reason}</p> : null;
  }
  return (
    <ol className="causes" aria-label="Why this instruction is here" ref={isAsked ? scrollIntoView : undefined}>
      {causes.map(({ step, index, sentence }) => (
        <li key={`${step} ${index}`}>
          <Prose text={sentence} />{" "}
          <button
            type="button"
            className="link"
            onClick={() => show({ pass: run?.plan.steps[step]?.name, decision: index + 1 })}
          >
            Go there
          </button>
        </li>
      ))}
    </ol>
  );
}
