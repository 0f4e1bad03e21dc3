// Asks a step's question, and says what the backend makes of the answer.

import "./exercise.css";
import { type MouseEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import type { Ask } from "../../backend/explore";
import { useAnswer } from "../../backend/hooks";
import type { ChoiceGroup, Grade, Question, StepSpec } from "../../backend/model";
import { usePage } from "../../state/context";
import { toggled } from "../../state/flags";
import { Prose } from "../../ui/Section";
import type { Attempt } from "./useAttempt";

interface Props {
  ask: Ask;
  spec: StepSpec;
  question: Question;
  attempt: Attempt;
  /** Present once the answer has been given or shown. */
  grade: Grade | undefined;
}

export function Exercise({ ask, spec, question: { prompt, groups, wayOut }, attempt, grade }: Props) {
  const { show } = usePage();
  const { picks, isShown } = attempt;
  const chosen = attempt.answer ?? picks;
  const conflicts = useAnswer(ask, chosen, (explorer) => explorer.conflicts(spec, chosen)) ?? [];
  const clashing = conflicts.flatMap(({ choices }) => choices);

  const spot = conflicts.at(-1)?.instruction;
  const highlight = useEffectEvent(() => wayOut && show({ instructions: spot === undefined ? [] : [spot] }));
  // biome-ignore lint/correctness/useExhaustiveDependencies: each new conflict is pointed out.
  useEffect(() => void highlight(), [spot]);

  // The button that was pressed goes away, and the focus must not go with it.
  const [presses, setPresses] = useState(0);
  const [verdict, form] = [useRef<HTMLDivElement>(null), useRef<HTMLElement>(null)];
  const isGraded = grade !== undefined;
  // biome-ignore lint/correctness/useExhaustiveDependencies: an answer from an earlier visit takes no focus.
  useEffect(() => {
    if (presses > 0) (verdict.current ?? form.current)?.focus();
  }, [isGraded]);
  function press(event: MouseEvent, action: () => void) {
    // The second click of a double click lands on whatever has taken the first button's place.
    if (event.detail > 1) return;
    setPresses(presses + 1);
    action();
  }

  function choose({ takesMany, choices }: ChoiceGroup, id: string) {
    const isAlternative = (other: string) =>
      !takesMany && other !== id && choices.some((choice) => choice.id === other);
    attempt.pick(toggled(picks, id).filter((other) => !isAlternative(other)));
  }
  const isComplete = groups.every(
    ({ takesMany, choices }) => takesMany || choices.some(({ id }) => picks.includes(id)),
  );

  return (
    <section ref={form} className="exercise" aria-label="Exercise" tabIndex={-1}>
      <p className="prompt">
        <Prose text={prompt} />
        {groups[0]?.takesMany && <span className="aside"> Mark all that are.</span>}
      </p>
      {groups.map((group) => (
        <fieldset key={group.label} aria-label={group.label || "Choices"} disabled={attempt.answer !== undefined}>
          {group.label && <code>{group.label}</code>}
          {group.choices.map(({ id, label, detail }) => (
            <button
              key={id}
              type="button"
              className={clashing.includes(id) ? "choice clashing" : "choice"}
              aria-pressed={chosen.includes(id)}
              data-solution={grade?.solution.includes(id)}
              onClick={() => choose(group, id)}
            >
              <code>{label}</code> {detail && <span className="aside">{detail}</span>}
              {grade?.solution.includes(id) && <span role="img" aria-label="(right)" className="tick" />}
            </button>
          ))}
        </fieldset>
      ))}
      <ul className="conflicts" aria-label="Conflicts" aria-live="polite">
        {!grade &&
          conflicts.map(({ sentence }) => (
            <li key={sentence}>
              <Prose text={sentence} />
            </li>
          ))}
      </ul>
      {grade ? (
        <div ref={verdict} className="outcome" role="status" tabIndex={-1}>
          <p className={isShown ? "headline" : grade.isRight ? "headline right" : "headline wrong"}>
            <b>{isShown ? "The answer" : grade.isRight ? "Right" : "Not quite"}</b>
            <button type="button" className="link" onClick={(event) => press(event, attempt.tryAgain)}>
              Try again
            </button>
          </p>
          {grade.explanations.map((sentence) => (
            <p key={sentence}>
              <Prose text={sentence} />
            </p>
          ))}
        </div>
      ) : (
        <p className="buttons">
          <button
            type="button"
            className="control primary"
            disabled={!isComplete}
            onClick={(event) => press(event, () => attempt.check(picks))}
          >
            Check
          </button>
          {wayOut && (
            <button type="button" className="control" onClick={(event) => press(event, () => attempt.check([wayOut]))}>
              {wayOut}
            </button>
          )}
          <button type="button" className="link" onClick={(event) => press(event, attempt.reveal)}>
            Show the answer
          </button>
        </p>
      )}
    </section>
  );
}
