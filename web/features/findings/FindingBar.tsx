import { useState } from "react";
import type { FindingView } from "../../backend/model";
import { usePage } from "../../state/context";
import type { Step } from "../../state/steps";
import { Reduce } from "../reduce/Reduce";

/** The finding that the lanes show in red, with the instructions that it turns on. */
export function FindingBar({ step, finding }: { step: Step; finding: FindingView }) {
  const { show } = usePage();
  const [isReducing, setReducing] = useState(false);
  return (
    <section className="notice failure finding-bar" aria-label="This finding">
      <div>
        <p>{finding.sentence}</p>
        <dl>
          {finding.facts.map(({ label, text, instruction }) => (
            <div key={label + text}>
              <dt>{label}</dt>
              <dd>
                {instruction === undefined ? (
                  text
                ) : (
                  <button type="button" onClick={() => show({ instructions: [instruction] })}>
                    {text}
                  </button>
                )}
              </dd>
            </div>
          ))}
          {finding.path.length > 1 && (
            <div>
              <dt>Path</dt>
              <dd>{finding.path.join(" → ")}</dd>
            </div>
          )}
        </dl>
      </div>
      <button type="button" className="control" onClick={() => setReducing(true)}>
        Reduce
      </button>
      {isReducing && <Reduce step={step} onClose={() => setReducing(false)} />}
    </section>
  );
}
