// One step of a lesson: its text and its exercise, beside the explorer.

import "./lesson.css";
import { useEffect, useMemo, useRef } from "react";
import { PageContext } from "../app/context";
import { CopyButton } from "../app/Dialog";
import { linkOf } from "../app/state";
import { writeLink } from "../backend/errands";
import { addressOf, CONTENTS } from "./address";
import { Exercise } from "./Exercise";
import { termFinder } from "./glossary";
import type { LessonStep } from "./lesson";
import { placeOf, recordVisit, useProgress } from "./progress";
import type { Rehearsal } from "./rehearsal";
import { Stage } from "./Stage";
import { glossary, shelf, type Volume } from "./shelf";
import { Text } from "./Text";
import { useArrows } from "./useArrows";
import { useScene } from "./useScene";

interface Props {
  volume: Volume;
  step: LessonStep;
  rehearsal: Rehearsal;
  isProjected: boolean;
}

export function LessonPage({ volume, step, rehearsal, isProjected }: Props) {
  const { lesson, name } = volume;
  const index = lesson.steps.indexOf(step);
  const staging = rehearsal.stagings[index];
  const place = placeOf(volume, step);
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

  const { previous, next } = neighbours(volume, index);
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
function neighbours(volume: Volume, index: number) {
  const within = (volume: Volume | undefined, position: number) => {
    const step = volume?.lesson.steps[position];
    return volume && step && addressOf(volume.name, step.slug);
  };
  const position = shelf.indexOf(volume);
  const [earlier, later] = position < 0 ? [] : [shelf[position - 1], shelf[position + 1]];
  const previous = within(volume, index - 1) ?? within(earlier, (earlier?.lesson.steps.length ?? 0) - 1) ?? CONTENTS;
  const [nextStep, nextLesson] = [within(volume, index + 1), within(later, 0)];
  const label = nextStep ? "Next" : nextLesson ? "Next lesson" : "Finish";
  return { previous, next: { address: nextStep ?? nextLesson ?? CONTENTS, label } };
}
