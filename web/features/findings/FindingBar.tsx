import { useState } from "react";
import { usePage } from "../../state/context";
import { drawnFinding, type Step } from "../../state/steps";
import { Reduce } from "../reduce/Reduce";

/** The finding that the lanes show in red, with the instructions that it turns on. */
export function FindingBar({ step }: { step: Step }) {
  const { show, isStale } = usePage();
  const [isReducing, setReducing] = useState(false);
  const finding = drawnFinding(step);
  if (!finding) return null;
  return (
    <section className="notice failure finding-bar" aria-label="This finding">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <div tabIndex={0}>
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
      <button type="button" className="control" disabled={isStale} onClick={() => setReducing(true)}>
        Reduce
      </button>
      {isReducing && <Reduce step={step} onClose={() => setReducing(false)} />}
    </section>
  );
}
