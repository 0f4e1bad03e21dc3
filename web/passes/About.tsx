import type { Step } from "./steps";

/** The manual's section on the pass: what it does, where it differs from llc, and how often the two agree. */
export function About({ step }: { step: Step }) {
  return (
    <section className="about" aria-label={`About ${step.name}`}>
      {step.manual.map((paragraph) => (
        <p key={paragraph}>
          {[...paragraph.matchAll(/`([^`]+)`|[^`]+/g)].map(({ 0: text, 1: code, index }) =>
            code ? <code key={index}>{code}</code> : text,
          )}
        </p>
      ))}
    </section>
  );
}
