import type { Step } from "../../state/steps";
import { Prose } from "../../ui/Section";

/** The manual's section on the pass: what it does, where it differs from llc, and how often the two agree. */
export function About({ step }: { step: Step }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <section className="about" aria-label={`About ${step.name}`} tabIndex={0}>
      {step.manual.map((paragraph) => (
        <p key={paragraph}>
          <Prose text={paragraph} />
        </p>
      ))}
    </section>
  );
}
