import "./findings.css";
import type { ReactNode } from "react";
import { Hint, Section } from "../app/Section";
import type { Dispatch } from "../app/state";
import type { Exploration, Run } from "../backend/explore";
import type { Place } from "../backend/model";

interface Props {
  exploration: Exploration | undefined;
  refusal: string | undefined;
  reveal(place: Place): void;
  dispatch: Dispatch;
}

export function Findings({ exploration, refusal, reveal, dispatch }: Props) {
  const { problems = [], run, crash, isFinished } = exploration ?? {};
  const failure = run && failedStep(run);
  const isClean = isFinished && problems.length === 0 && !failure && !crash && !refusal;

  return (
    <Section title="Findings">
      <div className="findings scrolls" aria-live="polite">
        {isClean && <Hint>None. The function verifies and each step ran.</Hint>}
        <ul>
          {refusal && <Finding heading="Input">{refusal}</Finding>}
          {crash && (
            <Finding heading="The backend stopped. Restart it" onOpen={() => dispatch({ type: "retry" })}>
              {crash}
            </Finding>
          )}
          {failure && (
            <Finding
              heading={`${failure.view.stepName} failed`}
              onOpen={() => dispatch({ type: "view", view: failure.view })}
            >
              {failure.message}
            </Finding>
          )}
          {problems.map(({ place, message, isError }, index) => (
            <Finding
              // biome-ignore lint/suspicious/noArrayIndexKey: problems have no identity but their position.
              key={index}
              heading={place ? `Line ${place.line}, column ${place.column}` : "Input"}
              isWarning={!isError}
              onOpen={place && (() => reveal(place))}
            >
              {message}
            </Finding>
          ))}
        </ul>
      </div>
    </Section>
  );
}

function failedStep({ plan, outcomes }: Run) {
  const failure = outcomes.at(-1)?.outcome.failure;
  if (!failure) return undefined;
  const instructions = failure.instruction === undefined ? [] : [failure.instruction];
  return { message: failure.message, view: { stepName: plan.steps[outcomes.length - 1]?.name, instructions } };
}

interface FindingProps {
  heading: string;
  isWarning?: boolean;
  onOpen?: () => void;
  children: ReactNode;
}

function Finding({ heading, isWarning, onOpen, children }: FindingProps) {
  return (
    <li className={isWarning ? "warning" : undefined}>
      <button type="button" disabled={!onOpen} onClick={onOpen}>
        {heading}
        {isWarning && " (warning)"}
      </button>
      <p>{children}</p>
    </li>
  );
}
