import "./reports.css";
import type { Ask } from "../../backend/exploration";
import { useFreshAnswer } from "../../backend/hooks";
import { usePage } from "../../state/context";
import { Prose } from "../../ui/Section";

/** The allocator's decisions that led to a reload, a store or a leftover copy. Nothing for another instruction. */
export function Causes({ ask, step, instruction }: { ask: Ask; step: number; instruction: number }) {
  const { exploration, state, show } = usePage();
  const run = exploration?.run;
  // The causes are of finished code, and of a log only once it has been replayed.
  const isKnown = exploration?.isFinished && state.decision === undefined;
  const causes = useFreshAnswer(ask, [step, instruction, isKnown], async (explorer) =>
    isKnown ? explorer.causes(step, instruction) : [],
  );
  if (!causes) return <div aria-busy />;
  if (causes.length === 0) return null;
  return (
    <ol className="causes" aria-label="Why this instruction is here">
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
