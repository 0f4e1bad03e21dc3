// Why one loop spills: its pressure, what raised that, and its costliest instructions with their causes.

import type { Ask } from "../../backend/exploration";
import type { ClassPressure, LoopSpills } from "../../backend/model";
import { usePage } from "../../state/context";
import { counted } from "../../ui/Section";
import { Causes } from "./Causes";
import { costText } from "./words";

const MOST_IDLE_VALUES = 16;

interface Props {
  ask: Ask;
  loop: LoopSpills;
  /** The step whose code is counted. */
  pass: string;
}

export function LoopDetails({ ask, loop: { header, frequency, pressure, idleValues, sites }, pass }: Props) {
  const { state, step, show } = usePage();
  const idle = idleValues.map(({ register, variable }) => (variable ? `${register} (${variable})` : register));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <section className="details" aria-label="Why it spills" tabIndex={0}>
      {header !== undefined && <h4>It runs {costText(frequency)} times for each call</h4>}
      {pressure.map((each) => (
        <Pressure key={each.class} pressure={each} />
      ))}
      {idle.length > 0 && (
        <p>
          {counted(idle.length, "value")} live through it and unused in it:{" "}
          <code>{idle.slice(0, MOST_IDLE_VALUES).join(", ")}</code>
          {idle.length > MOST_IDLE_VALUES && " and more"}.
        </p>
      )}
      <ul className="sites" aria-label="Costliest instructions">
        {sites.map(({ kind, instruction, text, source }) => {
          const isCurrent = step?.name === pass && state.instructions.includes(instruction);
          return (
            <li key={kind + instruction}>
              <button
                type="button"
                aria-current={isCurrent}
                title={text}
                onClick={() => show({ pass, decision: undefined, focus: undefined, instructions: [instruction] })}
              >
                <span className="tag">{kind}</span> {source && <span className="aside">{source}</span>}{" "}
                <code>{text}</code>
              </button>
              {isCurrent && <Causes ask={ask} step={step.index} instruction={instruction} isAsked />}
            </li>
          );
        })}
      </ul>
    </section>
  );
}

function Pressure({ pressure }: { pressure: ClassPressure }) {
  const { show } = usePage();
  const { class: name, peak, available, at, source, call, raisedBy, byPass } = pressure;
  const most = Math.max(available, ...byPass.map(({ peak }) => peak));
  return (
    <div className="pressure">
      <p>
        <b>{name}</b>: {peak} live at once, and {available} available
        {peak > available && at && (
          <>
            , after <code>{at}</code>
            {source && ` (${source})`}
          </>
        )}
        . {raisedBy && `${raisedBy} raised it past that. `}
        {call && (
          <span title={call.text}>
            {call.live} {call.live === 1 ? "is" : "are"} live across a call{call.source && ` at ${call.source}`} that
            preserves {call.preserved}.
          </span>
        )}
      </p>
      {byPass.length > 1 && (
        <ul aria-label={`Peak of ${name} after each pass`}>
          {byPass.map(({ step, peak }) => (
            <li key={step}>
              <button type="button" className="link" onClick={() => show({ pass: step })}>
                {step}
              </button>
              <span className="track">
                <span className={peak > available ? "bar over" : "bar"} style={{ width: `${(100 * peak) / most}%` }} />
                <span className="limit" style={{ left: `${(100 * available) / most}%` }} />
              </span>
              <code>{peak}</code>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
