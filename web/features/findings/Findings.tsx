// Everything that is wrong with the text, or else one line that says what has been checked.

import "./findings.css";
import { usePage } from "../../state/context";
import { useKeys, useKeysWaitWhile } from "../../ui/keys";
import { Section } from "../../ui/Section";
import { CoverageLine } from "./CoverageLine";
import { Crashes } from "./Crashes";
import { Finding } from "./Finding";
import { InputProblems } from "./InputProblems";
import { failedSteps, listFindings } from "./list";
import { Reservations } from "./Reservations";

/** The list of functions marks them all. */
const MOST_FUNCTIONS_LISTED = 50;

export function Findings() {
  const { exploration, isStale, survey, state, step, refusal, dispatch, show } = usePage();
  const { problems = [], run, restarts = [], crash, functionName } = exploration ?? {};
  const failures = run ? failedSteps(run) : [];
  const findings = run ? listFindings(run) : [];
  const others = [...(survey?.checks ?? [])].filter(([name]) => name !== functionName);
  const elsewhere = others.flatMap(([name, { finding }]) => (finding ? [{ name, ...finding }] : []));
  const unchecked = others.flatMap(([name, { failure }]) => (failure ? [{ name, failure }] : []));
  const count = findings.length + elsewhere.length;
  const isClean = count + problems.length + failures.length + restarts.length === 0 && !refusal && !crash;

  function openFunction(name: string, pass?: string) {
    dispatch({ type: "request", request: { function: name }, view: { pass } });
  }

  function next() {
    const here = step?.index ?? 0;
    const later = findings.find(
      (each) => each.step > here || (each.step === here && each.index > (state.finding ?? -1)),
    );
    const position = (name = "") => survey?.names.indexOf(name) ?? 0;
    const other = elsewhere.find(({ name }) => position(name) > position(functionName)) ?? elsewhere[0];
    if (later) show(later.view);
    else if (other) openFunction(other.name, other.pass);
    else if (findings[0]) show(findings[0].view);
  }
  useKeys({ nextFinding: next });
  useKeysWaitWhile(isStale);

  const tools = count > 0 && (
    <button type="button" className="control quiet" onClick={next}>
      Next finding <kbd aria-hidden>n</kbd>
    </button>
  );
  return (
    <Section title="Findings" className={isClean ? "findings clean" : "findings"} tools={tools}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <div className="scrolls" tabIndex={0}>
        <ul aria-live="polite">
          {refusal && <Finding heading="Not opened">{refusal}</Finding>}
          <Crashes />
          {findings.map(({ step, index, culprit, sentence, view }) => (
            <Finding key={`${step} ${index}`} heading={culprit} onOpen={() => show(view)}>
              {sentence}
            </Finding>
          ))}
          {elsewhere.slice(0, MOST_FUNCTIONS_LISTED).map(({ name, pass, culprit, sentence }) => (
            <Finding key={name} heading={`${culprit}, in ${name}`} onOpen={() => openFunction(name, pass)}>
              {sentence}
            </Finding>
          ))}
          {failures.map(({ heading, message, view }) => (
            <Finding key={heading + message + view.instructions} heading={heading} onOpen={() => show(view)}>
              {message}
            </Finding>
          ))}
          <InputProblems />
          {unchecked.slice(0, MOST_FUNCTIONS_LISTED).map(({ name, failure }) => (
            <Finding
              key={name}
              heading={`${name} is not checked to the end`}
              isWarning
              onOpen={() => openFunction(name)}
            >
              {failure}
            </Finding>
          ))}
        </ul>
        <CoverageLine isClean={isClean} hasFinding={count > 0} />
        {run && <Reservations run={run} />}
      </div>
    </Section>
  );
}
