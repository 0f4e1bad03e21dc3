import "./passes.css";
import { useEffect, useEffectEvent, useId } from "react";
import { Section } from "../app/Section";
import type { Dispatch } from "../app/state";
import type { Run } from "../backend/explore";
import type { StepOutcome } from "../backend/model";
import { lastReachable, type Step } from "./steps";

interface Props {
  run: Run | undefined;
  step: Step | undefined;
  isBusy: boolean;
  dispatch: Dispatch;
}

const PAGE_KEYS: Record<string, number> = { "]": 1, "[": -1 };
const LIST_KEYS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, End: Infinity, Home: -Infinity };

export function Passes({ run, step, isBusy, dispatch }: Props) {
  const id = useId();
  const selectedId = step && `${id}${step.index}`;

  function choose(index: number) {
    const stepName = run?.plan.steps[Math.max(0, Math.min(index, lastReachable(run)))]?.name;
    dispatch({ type: "view", view: { stepName } });
  }

  function move(event: Pick<Event, "preventDefault">, distance: number | undefined) {
    if (!step || distance === undefined) return;
    event.preventDefault();
    choose(step.index + distance);
  }

  const onPageKey = useEffectEvent((event: KeyboardEvent) => {
    const isTyping = (event.target as Element).closest("input[type=text], [contenteditable]");
    // Ctrl+Alt is AltGr, which many keyboards need for a bracket.
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey);
    if (!isTyping && !isShortcut) move(event, PAGE_KEYS[event.key]);
  });
  useEffect(() => {
    addEventListener("keydown", onPageKey);
    return () => removeEventListener("keydown", onPageKey);
  }, []);

  useEffect(() => {
    if (selectedId) document.getElementById(selectedId)?.scrollIntoView({ block: "nearest" });
  }, [selectedId]);

  const keys = (
    <span>
      <kbd>[</kbd> back &ensp;<kbd>]</kbd> next
    </span>
  );
  return (
    <Section title="Passes" tools={keys}>
      <div
        className="passes scrolls"
        role="listbox"
        aria-label="Passes"
        aria-activedescendant={selectedId}
        aria-busy={isBusy}
        tabIndex={0}
        onKeyDown={(event) => move(event, LIST_KEYS[event.key])}
      >
        {run?.plan.steps.map(({ name, summary }, index) => {
          const timed = run.outcomes[index];
          return (
            // biome-ignore lint/a11y: the listbox holds the focus and takes the keys.
            <div
              key={name}
              id={`${id}${index}`}
              role="option"
              aria-selected={index === step?.index}
              aria-disabled={index > lastReachable(run)}
              className={index > 0 && isIdle(timed?.outcome) ? "idle" : undefined}
              title={timed ? `${summary} (${timed.milliseconds.toFixed(1)} ms)` : summary}
              onClick={() => choose(index)}
            >
              <span className="name">{name}</span> {timed && <Counts outcome={timed.outcome} />}
            </div>
          );
        })}
      </div>
    </Section>
  );
}

function isIdle(outcome: StepOutcome | undefined): boolean {
  if (!outcome) return true;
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
