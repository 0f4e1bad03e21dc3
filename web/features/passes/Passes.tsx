import "./passes.css";
import { useEffect, useId, useState } from "react";
import type { Run } from "../../backend/explore";
import type { StepOutcome } from "../../backend/model";
import { usePage } from "../../state/context";
import { lastReachable, useStepKeys } from "../../state/steps";
import { useKeys } from "../../ui/keys";
import { Section } from "../../ui/Section";
import { VerdictMark } from "../findings/VerdictMark";
import { Progress } from "./Progress";

const LIST_KEYS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, End: Infinity, Home: -Infinity };

export function Passes() {
  const { exploration, isStale, step, state, show } = usePage();
  const run = exploration?.run;
  const id = useId();
  const selectedId = step && `${id}${step.index}`;
  const [isFolded, setFolded] = useState(false);
  const isListed = (index: number) => !isFolded || !run || index === step?.index || !isIdle(run, index);
  const move = useStepKeys(isListed);
  useKeys({ foldSteps: () => setFolded(!isFolded) });

  useEffect(() => {
    if (selectedId) document.getElementById(selectedId)?.scrollIntoView({ block: "nearest" });
  }, [selectedId]);

  const idleCount = run?.outcomes.filter((_, index) => isIdle(run, index)).length ?? 0;
  const tools = idleCount > 0 && (
    <button type="button" className="control" aria-pressed={isFolded} onClick={() => setFolded(!isFolded)}>
      Fold {idleCount} unchanged
    </button>
  );
  const isLog = run?.plan.steps.some(({ origin }) => origin === "llc");
  return (
    <Section title="Passes" tools={tools}>
      {isLog && <p className="origin">llc's own steps, read from its log{state.resume && `, then ours`}</p>}
      <div
        className="passes scrolls"
        role="listbox"
        aria-label="Passes"
        aria-activedescendant={selectedId}
        aria-busy={isStale || !exploration?.isFinished}
        tabIndex={0}
        onKeyDown={(event) => {
          const distance = LIST_KEYS[event.key];
          if (distance === undefined) return;
          event.preventDefault();
          move(distance);
        }}
      >
        {run?.plan.steps.map(({ name, summary, origin, isInLlc }, index) => {
          const timed = run.outcomes[index];
          const isReachable = index <= lastReachable(run);
          return (
            isListed(index) && (
              // biome-ignore lint/a11y: the listbox holds the focus and takes the keys.
              <div
                key={name}
                id={`${id}${index}`}
                role="option"
                aria-selected={index === step?.index}
                aria-disabled={!isReachable}
                className={!timed || isIdle(run, index) ? "idle" : undefined}
                data-origin={origin}
                title={timed ? `${summary} (${timed.milliseconds.toFixed(1)} ms)` : summary}
                onClick={() => isReachable && show({ pass: name })}
              >
                <span className="name">{name}</span> {origin === "off" && <span className="tag">off</span>}
                {origin === "pass" && isLog && <span className="tag">ours</span>}
                {!isInLlc && <span className="tag">not in llc</span>}
                {name === state.base && <span className="tag">base</span>}
                {run.comparison?.steps[index]?.differs && (
                  <span className="tag" title="Differs from the other run">
                    ≠
                  </span>
                )}
                {timed && <Counts outcome={timed.outcome} />}
                {!timed?.outcome.failure && <VerdictMark verdict={run.verdicts[index]} />}
              </div>
            )
          );
        })}
      </div>
      <Progress />
    </Section>
  );
}

function isIdle({ plan, outcomes, verdicts }: Run, index: number): boolean {
  const outcome = outcomes[index]?.outcome;
  if (!outcome || index === 0 || plan.steps[index]?.origin === "off" || verdicts[index]?.kind === "findings")
    return false;
  const { added, removed, edited } = outcome.changes;
  return !outcome.failure && added + removed + edited + outcome.decisions === 0;
}

function Counts({ outcome: { changes, failure } }: { outcome: StepOutcome }) {
  if (failure) return <span className="count failed">failed</span>;
  const signs = { added: "+", removed: "−", edited: "~" };
  return (["added", "removed", "edited"] as const)
    .filter((kind) => changes[kind] > 0)
    .map((kind) => (
      <span key={kind} className={`count ${kind}`} title={`Lines ${kind}`}>
        {signs[kind]}
        {changes[kind]}
      </span>
    ));
}
