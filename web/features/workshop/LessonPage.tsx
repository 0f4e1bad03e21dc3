// One step of a lesson: its text and its exercise, beside the explorer.

import "./lesson.css";
import { useEffect, useMemo, useRef } from "react";
import { writeLink } from "../../backend/oneOff";
import { PageContext } from "../../state/context";
import { linkOf } from "../../state/state";
import { CopyButton } from "../../ui/CopyButton";
import { useIsCompact } from "../../ui/screen";
import { addressOf, CONTENTS, inFull } from "./address";
import { builtInLessons, glossary, type NamedLesson } from "./catalogue";
import type { PreparedStep } from "./dryRun";
import { Exercise } from "./Exercise";
import { termFinder } from "./glossary";
import { LessonPanes } from "./LessonPanes";
import type { LessonStep } from "./lesson";
import { recordVisit } from "./progress";
import { Text } from "./Text";
import { useArrows } from "./useArrows";
import { useAttempt } from "./useAttempt";
import { turnPage, useFit } from "./useFit";
import { useStepView } from "./useStepView";

interface Props {
  named: NamedLesson;
  step: LessonStep;
  prepared: PreparedStep;
  isProjected: boolean;
}

export function LessonPage({ named, step, prepared, isProjected }: Props) {
  const { lesson, name, key } = named;
  const { setup } = prepared;
  const attempt = useAttempt(key, step, isProjected);
  const { page, grade, isAsking } = useStepView(step, prepared, attempt.answer);
  const findTerms = useMemo(() => termFinder([...glossary, ...lesson.terms]), [lesson]);
  const isCompact = useIsCompact();

  useEffect(() => recordVisit(key, step), [key, step]);
  useEffect(() => {
    if (grade?.isRight && !attempt.isShown) attempt.markRight();
  }, [grade, attempt]);

  const [main, article] = [useRef<HTMLElement>(null), useRef<HTMLElement>(null)];
  useFit(article, isProjected, step);

  // Tab and a screen reader go on from the new step's title.
  const heading = useRef<HTMLHeadingElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each step has a new title.
  useEffect(() => heading.current?.focus(), [step]);

  const { previous, next } = neighbours(named, lesson.steps.indexOf(step));
  const isGrading = isAsking && attempt.answer !== undefined;
  /** A presenter's remote has only two buttons, so this one shows in turn all that the step has. */
  function present() {
    if (isGrading || turnPage(main.current, 1)) return;
    if (isAsking) attempt.reveal();
    else location.assign(next.address);
  }
  useArrows({
    back: () => (isProjected && turnPage(main.current, -1)) || location.assign(previous),
    forward: isProjected ? present : () => location.assign(next.address),
  });

  const exercise = step.spec.exercise;
  const tab = step.panes.find((pane) => pane !== "passes" && pane !== "decisions");
  const ask = page.exploration?.run?.ask;
  return (
    <PageContext value={page}>
      <main ref={main} className="lesson">
        <div className="reading">
          <nav className="steps" aria-label="Steps">
            {lesson.steps.map((other, position) => (
              <a
                key={other.slug}
                href={inFull(addressOf(name, other.slug))}
                title={other.title}
                aria-current={other === step && "step"}
                className={other.spec.exercise && "asks"}
              >
                {position + 1}
              </a>
            ))}
          </nav>
          <article ref={article} key={step.slug} className="scrolls" aria-label="Step" aria-busy={isGrading}>
            <h2 ref={heading} tabIndex={-1}>
              {step.title}
            </h2>
            <div className={grade && "lead-in"}>
              <Text nodes={step.text} findTerms={findTerms} />
            </div>
            {setup?.question && ask && (
              <Exercise {...{ ask, grade, attempt }} spec={step.spec} question={setup.question} />
            )}
            {grade && <Text nodes={step.debrief} findTerms={findTerms} />}
          </article>
          <footer>
            <a className="control" href={inFull(previous)}>
              Back
            </a>
            <span className="extras">
              <CopyButton key={step.slug} text={() => inFull(addressOf(name, step.slug))}>
                Copy link
              </CopyButton>
              <button
                type="button"
                className="control"
                title="Opens this view with all the explorer's controls"
                disabled={isAsking || !page.step}
                onClick={async () => location.assign(`#${await writeLink({ ...linkOf(page.state), tab })}`)}
              >
                Explore
              </button>
            </span>
            <a className={isAsking ? "control" : "control primary"} href={inFull(next.address)}>
              {next.label}
            </a>
          </footer>
        </div>
        <LessonPanes
          panes={exercise?.kind === "guilty" ? ["passes", ...step.panes] : step.panes}
          asking={isAsking ? exercise?.kind : undefined}
          isCramped={isProjected || isCompact}
        />
      </main>
    </PageContext>
  );
}

/** The built-in lessons follow each other. */
function neighbours(named: NamedLesson, index: number) {
  const within = (named: NamedLesson | undefined, position: number) => {
    const step = named?.lesson.steps[position];
    return named && step && addressOf(named.name, step.slug);
  };
  const position = builtInLessons.indexOf(named);
  const [earlier, later] = position < 0 ? [] : [builtInLessons[position - 1], builtInLessons[position + 1]];
  const previous = within(named, index - 1) ?? within(earlier, (earlier?.lesson.steps.length ?? 0) - 1) ?? CONTENTS;
  const [nextStep, nextLesson] = [within(named, index + 1), within(later, 0)];
  const label = nextStep ? "Next" : nextLesson ? "Next lesson" : "Finish";
  return { previous, next: { address: nextStep ?? nextLesson ?? CONTENTS, label } };
}
