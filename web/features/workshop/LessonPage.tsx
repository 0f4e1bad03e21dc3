// One step of a lesson: its text and its exercise, beside the explorer.

import "./lesson.css";
import { useEffect, useMemo, useRef } from "react";
import { writeLink } from "../../backend/oneOff";
import { PageContext } from "../../state/context";
import { linkOf } from "../../state/state";
import { CopyButton } from "../../ui/Dialog";
import { addressOf, CONTENTS } from "./address";
import { builtInLessons, glossary, type NamedLesson } from "./catalogue";
import type { DryRun } from "./dryRun";
import { Exercise } from "./Exercise";
import { termFinder } from "./glossary";
import type { LessonStep } from "./lesson";
import { placeOf, recordVisit, useProgress } from "./progress";
import { Stage } from "./Stage";
import { Text } from "./Text";
import { useArrows } from "./useArrows";
import { useScene } from "./useScene";

interface Props {
  named: NamedLesson;
  step: LessonStep;
  dryRun: DryRun;
  isProjected: boolean;
}

export function LessonPage({ named, step, dryRun, isProjected }: Props) {
  const { lesson, name } = named;
  const index = lesson.steps.indexOf(step);
  const staging = dryRun.stagings[index];
  const place = placeOf(named, step);
  const visit = useProgress()[place];
  const { page, grade, isAsking } = useScene(step, staging, visit);
  const findTerms = useMemo(() => termFinder([...glossary, ...lesson.terms]), [lesson]);

  useEffect(() => recordVisit(place), [place]);
  useEffect(() => {
    if (grade && visit?.answer && visit.wasRight !== grade.isRight) {
      recordVisit(place, { ...visit, wasRight: grade.isRight });
    }
  }, [place, visit, grade]);

  // Tab and a screen reader go on from the new step's title.
  const heading = useRef<HTMLHeadingElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each step has a new title.
  useEffect(() => heading.current?.focus(), [step]);

  const { previous, next } = neighbours(named, index);
  useArrows({
    back: () => location.assign(previous),
    // A presenter's remote has only the two buttons.
    forward: () => (isProjected && isAsking ? recordVisit(place, { isShown: true }) : location.assign(next.address)),
  });

  const exercise = step.cue.exercise;
  const ask = page.exploration?.run?.ask;
  const isGrading = isAsking && (visit?.isShown || visit?.answer !== undefined);
  return (
    <PageContext value={page}>
      <main className="lesson">
        <div className="reading">
          <nav className="steps" aria-label="Steps">
            {lesson.steps.map((other, position) => (
              <a
                key={other.slug}
                href={addressOf(name, other.slug)}
                title={other.title}
                aria-current={other === step && "step"}
                className={other.cue.exercise && "asks"}
              >
                {position + 1}
              </a>
            ))}
          </nav>
          <article key={place} className="scrolls" aria-label="Step" aria-busy={isGrading}>
            <h2 ref={heading} tabIndex={-1}>
              {step.title}
            </h2>
            <Text nodes={step.text} findTerms={findTerms} />
            {staging?.question && ask && (
              <Exercise
                {...{ ask, grade, cue: step.cue, question: staging.question, visit: visit ?? {} }}
                record={(next) => recordVisit(place, next)}
              />
            )}
            {grade && <Text nodes={step.debrief} findTerms={findTerms} />}
          </article>
          <footer>
            <a className="control" href={previous}>
              Back
            </a>
            <span className="extras">
              <CopyButton key={place} text={() => new URL(addressOf(name, step.slug), location.href).href}>
                Copy link
              </CopyButton>
              <button
                type="button"
                className="control"
                title="Opens this view with all the explorer's controls"
                disabled={isAsking || !page.step}
                onClick={async () => location.assign(`#${await writeLink(linkOf(page.state))}`)}
              >
                Explore
              </button>
            </span>
            <a className={isAsking ? "control" : "control primary"} href={next.address}>
              {next.label}
            </a>
          </footer>
        </div>
        <Stage
          panes={exercise?.kind === "guilty" ? ["passes", ...step.panes] : step.panes}
          asking={isAsking ? exercise?.kind : undefined}
          isProjected={isProjected}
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
