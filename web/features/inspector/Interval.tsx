import { useAnswer } from "../../backend/hooks";
import { Hint } from "../../ui/Section";
import type { TabProps } from "./tabProps";

export function Interval({ ask, moment, register }: TabProps & { register: string }) {
  const answer = useAnswer(ask, [moment, register], async (explorer) => ({
    interval: await explorer.intervalAt(moment, register),
  }));
  const interval = answer?.interval;
  return (
    <section className="interval" aria-label="Live interval">
      {answer && !interval && (
        <Hint>{register} has no live interval at this step. History says what became of it.</Hint>
      )}
      {interval && (
        <>
          <h3>
            {interval.register}
            {interval.class && <span>:{interval.class}</span>}
            {interval.assignment && ` → ${interval.assignment}`}
            {interval.weight && <span> weight {interval.weight}</span>}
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
        </>
      )}
    </section>
  );
}
