// The decisions of a pass. Choosing one shows the code and lanes as they stand just after it.

import "./decisions.css";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { usePage } from "../app/context";
import { Hint, Prose, Section } from "../app/Section";
import type { View } from "../app/state";
import { useAnswer } from "../backend/hooks";
import type { DecisionView } from "../backend/model";
import { useKeys } from "../keys/keys";
import type { Step } from "../passes/steps";

const PLAY_INTERVAL_MS = 700;
const SCRUB_PAUSE_MS = 60;

export function Decisions() {
  const { step } = usePage();
  const count = step?.outcome?.decisions;
  return (
    <Section title="Decisions" tools={count ? <span>{count}</span> : undefined}>
      {step && count ? <Player key={step.name} step={step} count={count} /> : null}
      {step && count === 0 && <Hint>{whyNone(step)}</Hint>}
    </Section>
  );
}

function whyNone({ origin, name }: Step): string {
  if (origin === "input") return "Choose a pass to see what it decided, and why.";
  return origin === "llc" || origin === "given"
    ? "Only Lanescope's own passes report their decisions."
    : `${name} reported none.`;
}

/** What shows the state once `made` decisions have been made, the last of which is `decision`. */
export function viewOfDecision(made: number, decision: DecisionView | undefined): View {
  return { decision: made, instructions: [...(decision?.instructions ?? [])], register: decision?.registers[0] };
}

function Player({ step: { ask, index: step }, count }: { step: Step; count: number }) {
  const { state, show } = usePage();
  const decisions = useAnswer(ask, step, (explorer) => explorer.decisions(step));
  const made = Math.min(state.decision ?? count, count);
  const [isPlaying, setPlaying] = useState(false);

  function goTo(wanted: number) {
    const next = Math.max(0, Math.min(wanted, count));
    show(viewOfDecision(next, decisions?.[next - 1]));
  }
  // From the finished pass, the way forward is from its start.
  const forward = () => goTo(state.decision === undefined ? 1 : made + 1);
  function play() {
    if (!isPlaying && made === count) goTo(0);
    setPlaying(!isPlaying);
  }
  useKeys({ nextDecision: forward, previousDecision: () => goTo(made - 1), play });

  const tick = useEffectEvent(() => {
    // A long pass is run again for each frame, which may take more than a tick.
    if (document.querySelector(".listing[aria-busy=true]")) return;
    if (made + 1 >= count) setPlaying(false);
    goTo(made + 1);
  });
  useEffect(() => {
    const timer = isPlaying ? setInterval(() => tick(), PLAY_INTERVAL_MS) : undefined;
    return () => clearInterval(timer);
  }, [isPlaying]);

  return (
    <>
      <div className="player">
        <button type="button" className="control" aria-label="Previous decision" onClick={() => goTo(made - 1)}>
          ‹
        </button>
        <button type="button" className="control play" onClick={play}>
          {isPlaying ? "Pause" : "Play"}
        </button>
        <button type="button" className="control" aria-label="Next decision" onClick={forward}>
          ›
        </button>
        <Scrubber count={count} made={made} goTo={goTo} />
      </div>
      <DecisionList decisions={decisions ?? []} made={state.decision === undefined ? undefined : made} goTo={goTo} />
    </>
  );
}

/** Each position costs a run of the pass, so only those where the thumb rests are shown. */
function Scrubber({ count, made, goTo }: { count: number; made: number; goTo(made: number): void }) {
  const [dragged, setDragged] = useState<number>();
  const rest = useEffectEvent((position: number) => {
    setDragged(undefined);
    goTo(position);
  });
  useEffect(() => {
    const timer = dragged === undefined ? undefined : setTimeout(() => rest(dragged), SCRUB_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [dragged]);
  return (
    <input
      type="range"
      aria-label="Decisions made"
      aria-busy={dragged !== undefined}
      max={count}
      value={dragged ?? made}
      onChange={(event) => setDragged(event.target.valueAsNumber)}
    />
  );
}

interface ListProps {
  decisions: DecisionView[];
  /** Absent while the whole pass is shown. */
  made: number | undefined;
  goTo(made: number): void;
}

function DecisionList({ decisions, made, goTo }: ListProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: decisions.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 44,
    overscan: 8,
  });
  useEffect(() => {
    if (made !== undefined && decisions.length > 0) list.scrollToIndex(Math.max(0, made - 1));
  }, [list, made, decisions]);

  return (
    <div ref={scroller} className="decisions scrolls">
      <ul style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => (
          <li key={index} ref={list.measureElement} data-index={index} style={{ top: start }}>
            <button
              type="button"
              className={index >= (made ?? Infinity) ? "to-come" : undefined}
              aria-current={index + 1 === made}
              onClick={() => goTo(index + 1)}
            >
              <span className="tag">{decisions[index]?.kind}</span> <Prose text={decisions[index]?.sentence ?? ""} />
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
