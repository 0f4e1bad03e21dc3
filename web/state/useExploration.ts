// Keeps the backend at work on the present state.

import recording from "virtual:recording";
import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { blankExploration, type Exploration } from "../backend/exploration";
import { explore } from "../backend/explore";
import { useStable } from "../backend/hooks";
import type { Problem } from "../backend/model";
import { problemsOf } from "../backend/problems";
import { exploreRecorded, isRecordingOf } from "../backend/recording";
import { type Job, Workers } from "../backend/workers";
import type { State } from "./state";
import { indexOfStep } from "./steps";

const TYPING_PAUSE_MS = 150;
const REDRAW_PAUSE_MS = 80;

const workers = new Workers();

export interface PageExploration extends Exploration {
  textId: number;
  /** The text in the editor has new `problems`, and all the rest is of the last text that had not. */
  isOfLastGoodText?: boolean;
  cancel(): void;
  retry(): void;
}

interface Input {
  job: Job;
  textId: number;
  /** Its identity changes with all but the texts. */
  settings: object;
}

/**
 * The latest exploration. It is stale until the backend has something to show for this state. While `isEditing`, an
 * edit that brings new problems is taken for a passing typo, and the exploration stays as it is.
 */
export function useExploration(state: State, isEditing = false) {
  const { source, pack, flags, function: name, skip, resume, compare, textId } = state;
  const after = state.after || undefined;
  const [attempts, setAttempts] = useState(0);
  const request = useStable({ flags, function: name, skip, resume, compare });
  const settings = useMemo(() => ({ request, pack, attempts, textId }), [request, pack, attempts, textId]);
  const wanted: Input = useMemo(() => {
    const { request, pack, textId } = settings;
    return { job: { source, request: { ...request, after }, ownPack: pack?.bytes }, textId, settings };
  }, [source, after, settings]);

  const [accepted, accept] = useState(wanted);
  const [typo, setTypo] = useState<{ input: Input; problems: Problem[] }>();
  /** The last edit that was read and accepted after a pause in the typing. It need not wait for another. */
  const [vetted, setVetted] = useState<Input>();
  const { drawn, cancel } = useRun(accepted, state.pass, Boolean(state.isTyping) && accepted !== vetted);
  const isGood = drawn.run !== undefined && !drawn.problems.some(({ isError }) => isError);
  const mayBeTypo = isEditing && isGood && wanted.settings === accepted.settings;
  if (wanted !== accepted && !mayBeTypo) accept(wanted);

  const judge = useEffectEvent((input: Input, problems: Problem[]) => {
    const isWorse = problems.some(({ isError }) => isError) || problems.length > drawn.problems.length;
    if (isWorse) return setTypo({ input, problems });
    setVetted(input);
    accept(input);
  });
  useEffect(() => {
    if (wanted === accepted) return;
    const superseded = new AbortController();
    const check = async () => judge(wanted, await problemsOf(wanted.job, superseded.signal));
    const timer = setTimeout(check, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      superseded.abort();
    };
  }, [wanted, accepted]);

  const problems = wanted !== accepted && typo?.input === wanted ? typo.problems : undefined;
  const exploration: PageExploration = useMemo(
    () => ({
      ...drawn,
      ...(problems && { problems, notes: [], isOfLastGoodText: true }),
      cancel: () => cancel.current?.(),
      retry: () => setAttempts((count) => count + 1),
    }),
    [drawn, problems, cancel],
  );
  return { exploration, isStale: drawn.job !== accepted.job || (wanted !== accepted && !problems) };
}

function useRun({ job, textId }: Input, pass: string | undefined, isTyping: boolean) {
  const [drawn, setDrawn] = useState(() => ({ ...blankExploration({ ...job }), textId }));
  const cancel = useRef<() => void>(undefined);

  // biome-ignore lint/correctness/useExhaustiveDependencies: `isTyping` and `pass` say only how soon to start and to draw.
  useEffect(() => {
    const superseded = new AbortController();
    // Steps and verdicts come in dozens, and drawing the page for each would take longer than computing them.
    let latest: Exploration | undefined;
    let pause: ReturnType<typeof setTimeout> | undefined;
    const draw = () => {
      clearTimeout(pause);
      pause = undefined;
      if (latest && !superseded.signal.aborted) setDrawn({ ...latest, textId });
    };
    const publish = (news: Exploration) => {
      const isNewly = (isSo: (exploration?: Exploration) => boolean) => isSo(news) && !isSo(latest);
      const isAwaited =
        news.isFinished || isNewly((each) => hasReached(each, pass)) || isNewly(hasAllSteps) || isNewly(hasComparison);
      latest = news;
      if (isAwaited) draw();
      else pause ??= setTimeout(draw, REDRAW_PAUSE_MS);
    };
    const start = () => {
      const live = (onNews: typeof publish) => explore(workers, job, superseded.signal, onNews);
      cancel.current = isRecordingOf(recording, job) ? exploreRecorded(recording, job, live, publish) : live(publish);
    };
    const timer = setTimeout(start, isTyping ? TYPING_PAUSE_MS : 0);
    return () => {
      clearTimeout(timer);
      superseded.abort();
    };
  }, [job]);
  return { drawn, cancel };
}

function hasAllSteps(exploration?: Exploration): boolean {
  const run = exploration?.run;
  return run !== undefined && run.outcomes.length === run.plan.steps.length;
}

function hasComparison(exploration?: Exploration): boolean {
  return exploration?.run?.comparison !== undefined;
}

function hasReached(exploration: Exploration | undefined, pass: string | undefined): boolean {
  const run = exploration?.run;
  return run !== undefined && indexOfStep(run.plan, pass) < run.outcomes.length;
}
