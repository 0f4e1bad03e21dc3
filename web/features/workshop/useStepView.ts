// Drives the explorer for one step of a lesson. The state is the step's own, and never reaches the user's draft.

import { useEffect, useMemo, useState } from "react";
import type { Exploration } from "../../backend/explore";
import type { Grade } from "../../backend/model";
import type { Page } from "../../state/context";
import { type Action, reduce, type State } from "../../state/state";
import { currentStep } from "../../state/steps";
import { type PageExploration, useExploration } from "../../state/useExploration";
import type { PreparedStep } from "./dryRun";
import type { LessonStep } from "./lesson";

export interface StepView {
  page: Page;
  grade: Grade | undefined;
  /** There is a question, and its answer must not show yet. */
  isAsking: boolean;
}

export function useStepView(
  step: LessonStep,
  { request, staging }: PreparedStep,
  answer: string[] | undefined,
): StepView {
  const latest = useExploration(request);
  const finished = !latest.isStale && latest.exploration.isFinished ? latest.exploration : undefined;
  const grade = useGrade(finished, step, answer);
  const isAsking = staging?.question !== undefined && !grade;

  const planned = useMemo(() => {
    if (!staging) return request;
    const { shot } = grade ?? staging;
    const nameOf = (index: number | undefined) => finished?.run?.plan.steps[index ?? -1]?.name;
    return {
      ...request,
      pass: nameOf(shot.step),
      base: nameOf(staging.shot.base),
      decision: shot.decisions,
      // The step before the coalescer is only there for its code.
      layout: !grade && step.cue.exercise?.kind === "coalesce" ? "plain" : step.layout,
      register: shot.register ?? staging.shot.register,
      lane: shot.lane,
      instructions: shot.instructions,
      pinned: staging.shot.pinned,
    } satisfies State;
  }, [request, step, staging, grade, finished]);

  // The learner may look around, until the lesson sets another view.
  const [moved, setMoved] = useState({ from: planned, to: planned });
  const chosen: State = moved.from === planned ? moved.to : planned;
  // An opened instruction lists the lanes that end and start there.
  const state = isAsking ? { ...chosen, slots: undefined } : chosen;
  const [dispatch, show] = useMemo(() => {
    const dispatch = (action: Action) =>
      action.type === "view" &&
      setMoved(({ from, to }) => ({ from: planned, to: reduce(from === planned ? to : planned, action) }));
    return [dispatch, ((view) => dispatch({ type: "view", view })) satisfies Page["show"]] as const;
  }, [planned]);

  const exploration = isAsking ? withoutVerdicts(finished) : finished;
  const shown = exploration?.run && currentStep(exploration.run, state);
  const page = { state, dispatch, show, exploration, isStale: false, step: shown, refuse() {}, edit() {} };
  return { page, grade, isAsking };
}

function withoutVerdicts(exploration: PageExploration | undefined): PageExploration | undefined {
  return exploration?.run ? { ...exploration, run: { ...exploration.run, verdicts: [] } } : exploration;
}

/** Never that of another step or another answer. */
function useGrade(exploration: Exploration | undefined, { cue }: LessonStep, answer: string[] | undefined) {
  const ask = exploration?.run?.ask;
  const [graded, setGraded] = useState<{ cue: object; answer: string[]; grade: Grade | undefined }>();
  useEffect(() => {
    if (answer) ask?.((explorer) => explorer.grade(cue, answer)).then((grade) => setGraded({ cue, answer, grade }));
  }, [ask, cue, answer]);
  return graded?.cue === cue && graded.answer === answer ? graded.grade : undefined;
}
