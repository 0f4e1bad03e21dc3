import "./interval.css";
import { useCallback } from "react";
import { Hint, Section } from "../app/Section";
import { useAnswer } from "../backend/hooks";
import type { Step } from "../passes/steps";

interface Props {
  step: Step | undefined;
  register: string | undefined;
}

export function Interval({ step, register }: Props) {
  return (
    <Section title="Live interval">
      {step?.outcome && register ? (
        <Ranges step={step} register={register} />
      ) : (
        <Hint>Click a register, in the code or in the lanes.</Hint>
      )}
    </Section>
  );
}

function Ranges({ step: { ask, result }, register }: { step: Step; register: string }) {
  const answer = useAnswer(
    ask,
    useCallback(async (explorer) => ({ interval: await explorer.interval(result, register) }), [result, register]),
  );
  if (!answer) return null;
  const { interval } = answer;
  if (!interval) return <Hint>{register} has no live interval at this step.</Hint>;

  return (
    <div className="interval scrolls">
      <h3>
        {interval.register}
        {interval.class && <span>:{interval.class}</span>}
        {interval.assignment && ` → ${interval.assignment}`}
      </h3>
      <dl>
        {interval.ranges.map(({ name, lanes, notation }) => (
          <div key={name + lanes}>
            <dt>
              {name || "all lanes"} {lanes && <code>{lanes}</code>}
            </dt>
            <dd>
              <code>{notation}</code>
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
