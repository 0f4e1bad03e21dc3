// The decisions of a pass. Choosing one shows the code and lanes as they stand just after it.

import "./decisions.css";
import { ChevronLeft, ChevronRight, Pause, Play } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { DecisionView } from "../../backend/model";
import { usePage } from "../../state/context";
import type { View } from "../../state/state";
import type { Step } from "../../state/steps";
import { IconButton } from "../../ui/IconButton";
import { useKeys, useKeysWaitWhile } from "../../ui/keys";
import { Hint, Section } from "../../ui/Section";
import { useIsViewDrawn } from "../../ui/useIsViewDrawn";
import { DecisionList } from "./DecisionList";

const PLAY_INTERVAL_MS = 700;
const SCRUB_PAUSE_MS = 60;

export function Decisions() {
  const { step } = usePage();
  const count = step?.outcome?.decisions;
  return (
    <Section title="Decisions" className="decision-list" tools={count ? <span>{count}</span> : undefined}>
      {step && count ? <Player key={step.name} step={step} count={count} /> : null}
      {step && count === 0 && <Hint>{whyNone(step)}</Hint>}
    </Section>
  );
}

function whyNone({ origin, name }: Step): string {
  if (origin === "input") return "Choose a pass to see what it decided, and why.";
  return origin === "llc" || origin === "given"
    ? "Only a step that Lanescope can replay has decisions."
    : `${name} reported none.`;
}

/** What shows the state once `made` decisions have been made, the last of which is `decision`. */
export function viewOfDecision(made: number, decision: DecisionView | undefined): View {
  return { decision: made, instructions: [...(decision?.instructions ?? [])], register: decision?.registers[0] };
}

function Player({ step: { ask, index: step }, count }: { step: Step; count: number }) {
  const { state, show } = usePage();
  /** Where the user has gone, while the backend is asked what was decided there. */
  const [destination, setDestination] = useState<number>();
  const lookUp = useRef<AbortController>(undefined);
  // biome-ignore lint/correctness/useExhaustiveDependencies: no answer comes from an earlier `ask`.
  useEffect(
    () => () => {
      lookUp.current?.abort();
      setDestination(undefined);
    },
    [ask],
  );
  const position = destination ?? state.decision;
  const made = Math.min(position ?? count, count);
  const [isPlaying, setPlaying] = useState(false);
  const isViewDrawn = useIsViewDrawn();

  async function goTo(wanted: number) {
    const next = Math.max(0, Math.min(wanted, count));
    lookUp.current?.abort();
    lookUp.current = new AbortController();
    const { signal } = lookUp.current;
    setDestination(next);
    const [decision] = await ask((explorer) => explorer.decisionsIn(step, Math.max(0, next - 1), next), signal);
    if (signal.aborted) return;
    setDestination(undefined);
    show(viewOfDecision(next, decision));
  }
  // From the finished pass, the way forward is from its start.
  const forward = () => goTo(position === undefined ? 1 : made + 1);
  function play() {
    if (!isPlaying && made === count) goTo(0);
    setPlaying(!isPlaying);
  }
  useKeys({ nextDecision: forward, previousDecision: () => goTo(made - 1), play });
  useKeysWaitWhile(destination !== undefined);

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
      <div className="player" aria-busy={destination !== undefined}>
        <IconButton icon={ChevronLeft} label="Previous decision" onClick={() => goTo(made - 1)} />
        <IconButton icon={isPlaying ? Pause : Play} label={isPlaying ? "Pause" : "Play"} onClick={play} />
        <IconButton icon={ChevronRight} label="Next decision" onClick={forward} />
        <Scrubber count={count} made={made} goTo={goTo} />
      </div>
      {isViewDrawn ? (
        <DecisionList {...{ ask, step, count, goTo }} made={position === undefined ? undefined : made} />
      ) : (
        <div className="decisions" aria-busy />
      )}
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
