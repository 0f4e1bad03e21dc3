import "./passes.css";
import { useEffect, useId } from "react";
import type { StepOutcome } from "../../backend/model";
import { usePage } from "../../state/context";
import { lastReachable, replayOf, runNames } from "../../state/steps";
import { useKeys } from "../../ui/keys";
import { listKeys } from "../../ui/listKeys";
import { Section } from "../../ui/Section";
import { usePreference } from "../../ui/storage";
import { VerdictMark } from "../findings/VerdictMark";
import { Progress } from "./Progress";
import { isUneventful, useStepKeys } from "./useStepKeys";

export function Passes() {
  const { exploration, isStale, step, state, show } = usePage();
  const run = exploration?.run;
  const id = useId();
  const selectedId = step && `${id}${step.index}`;
  const [isFolded, toggleFolding] = usePreference("fold-steps");
  const { listed, move } = useStepKeys();
  useKeys({ foldSteps: toggleFolding });

  // The selection also moves when steps above it are folded, and when another pane takes some of the list's room.
  const position = listed.indexOf(step?.index ?? 0);
  useEffect(() => {
    const option = selectedId && position >= 0 ? document.getElementById(selectedId) : null;
    if (!option?.parentElement) return;
    const resizes = new ResizeObserver(() => option.scrollIntoView({ block: "nearest", inline: "center" }));
    resizes.observe(option.parentElement);
    return () => resizes.disconnect();
  }, [selectedId, position]);

  const uneventful = run?.outcomes.filter((_, index) => isUneventful(run, index)).length ?? 0;
  const tools = uneventful > 0 && (
    <button
      type="button"
      className="control quiet"
      title="Steps that changed nothing, or are only an analysis"
      onClick={toggleFolding}
    >
      {isFolded ? "Show" : "Fold"} {uneventful} unchanged
    </button>
  );
  const isLog = run?.plan.steps.some(({ origin }) => origin === "llc");
  return (
    <Section title="Passes" className="pass-list" tools={tools}>
      {isLog && <p className="origin">llc's own steps, read from its log{state.resume && `, then ours`}</p>}
      <div
        className="passes scrolls"
        role="listbox"
        aria-label="Passes"
        aria-activedescendant={selectedId}
        aria-busy={isStale || !exploration?.isFinished}
        tabIndex={0}
        onKeyDown={listKeys(move)}
      >
        {listed.map((index) => {
          const planned = run?.plan.steps[index];
          if (!run || !planned) return null;
          const { name, summary, origin, isInLlc } = planned;
          const timed = run.outcomes[index];
          const replayed = replayOf(run, index);
          const isReachable = index <= lastReachable(run);
          return (
            // biome-ignore lint/a11y: the listbox holds the focus and takes the keys.
            <div
              key={name}
              id={`${id}${index}`}
              role="option"
              aria-selected={index === step?.index}
              aria-disabled={!isReachable}
              className={!timed || isUneventful(run, index) ? "idle" : undefined}
              data-origin={origin}
              title={timed && !exploration.isRecorded ? `${summary} (${timed.milliseconds.toFixed(1)} ms)` : summary}
              onClick={() => isReachable && show({ pass: name })}
            >
              <span className="name">{name}</span> {origin === "off" && <span className="tag">off</span>}
              {origin === "pass" && isLog && <span className="tag">ours</span>}
              {!isInLlc && <span className="tag not-in-llc">not in llc</span>}
              {replayed && (
                <span
                  className={replayed.isSame ? "tag" : "tag bug"}
                  role="img"
                  aria-label={replayed.isSame ? "same as llc" : "differs from llc"}
                  title={`Replayed with our pass: ${replayed.isSame ? "the same code as llc" : "other code than llc"}`}
                >
                  {replayed.isSame ? "= llc" : "≠ llc"}
                </span>
              )}
              {name === state.base && <span className="tag">base</span>}
              {run.comparison?.steps[index]?.differs && (
                <span className="tag" title={`Differs from the ${runNames(run.plan)[0].toLowerCase()}`}>
                  {/* A log's step also says whether it differs from its replay. */}
                  {run.plan.comparesLogs ? "≠ old" : "≠"}
                </span>
              )}
              {timed && <Counts outcome={timed.outcome} />}
              {!timed?.outcome.failure && <VerdictMark verdict={run.verdicts[index]} />}
            </div>
          );
        })}
      </div>
      <Progress />
    </Section>
  );
}

function Counts({ outcome: { changes, failure } }: { outcome: StepOutcome }) {
  if (failure) return <span className="count failed">failed</span>;
  const signs = { added: "+", removed: "−", edited: "~", moved: "↕" };
  const counts = { ...changes, added: changes.added - changes.moved, removed: changes.removed - changes.moved };
  return (["added", "removed", "edited", "moved"] as const)
    .filter((kind) => counts[kind] > 0)
    .map((kind) => (
      <span key={kind} className={`count ${kind}`} title={`Lines ${kind}`}>
        {signs[kind]}
        {counts[kind]}
      </span>
    ));
}
