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
  { request, setup }: PreparedStep,
  answer: string[] | undefined,
): StepView {
  const latest = useExploration(request);
  const finished = !latest.isStale && latest.exploration.isFinished ? latest.exploration : undefined;
  const grade = useGrade(finished, step, answer);
  const isAsking = setup?.question !== undefined && !grade;

  const planned = useMemo(() => {
    if (!setup) return request;
    const { viewpoint } = grade ?? setup;
    const nameOf = (index: number | undefined) => finished?.run?.plan.steps[index ?? -1]?.name;
    return {
      ...request,
      pass: nameOf(viewpoint.step),
      base: nameOf(setup.viewpoint.base),
      decision: viewpoint.decisions,
      // The step before the coalescer is only there for its code.
      layout: !grade && step.spec.exercise?.kind === "coalesce" ? "plain" : step.layout,
      register: viewpoint.register ?? setup.viewpoint.register,
      lane: viewpoint.lane,
      instructions: viewpoint.instructions,
      pinned: setup.viewpoint.pinned,
    } satisfies State;
  }, [request, step, setup, grade, finished]);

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
function useGrade(exploration: Exploration | undefined, { spec }: LessonStep, answer: string[] | undefined) {
  const ask = exploration?.run?.ask;
  const [graded, setGraded] = useState<{ spec: object; answer: string[]; grade: Grade | undefined }>();
  useEffect(() => {
    if (answer) ask?.((explorer) => explorer.grade(spec, answer)).then((grade) => setGraded({ spec, answer, grade }));
  }, [ask, spec, answer]);
  return graded?.spec === spec && graded.answer === answer ? graded.grade : undefined;
}
