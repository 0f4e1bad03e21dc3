// Everything that is wrong with the text, or else one line that says what has been checked.

import "./findings.css";
import type { Run } from "../../backend/exploration";
import { usePage } from "../../state/context";
import { useKeys, useKeysWaitWhile } from "../../ui/keys";
import { counted, Section } from "../../ui/Section";
import { Crashes } from "./Crashes";
import { checkOf, describeCoverage, isProved } from "./coverage";
import { Finding } from "./Finding";
import { InputProblems } from "./InputProblems";
import { failedSteps, listFindings } from "./list";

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
        <Coverage isClean={isClean} />
        {run && <NotProved run={run} />}
      </div>
    </Section>
  );
}

function Coverage({ isClean }: { isClean: boolean }) {
  const { exploration, isStale, survey, state } = usePage();
  if (!exploration || (!exploration.run && !survey)) return null;
  const { run, isFinished, isCancelled, functionName = "" } = exploration;
  const none = isClean ? "None so far. " : "";
  if (isStale || !isFinished) return isClean && <p className="coverage">Checking…</p>;

  if (survey && survey.checks.size < survey.names.length) {
    return (
      <p className="coverage">
        {none}
        {survey.checks.size} of {counted(survey.names.length, "function")} checked.{" "}
        <button type="button" className="link" onClick={survey.isRunning ? survey.cancel : survey.resume}>
          {survey.isRunning ? "Stop" : "Check the rest"}
        </button>
        {survey.isRunning && (
          <progress aria-label="Checking every function" value={survey.checks.size} max={survey.names.length} />
        )}
      </p>
    );
  }
  if (isCancelled) return <p className="coverage">{none}The checks were cancelled.</p>;
  if (!run) return null;

  const subject = survey ? `all ${survey.names.length} functions` : functionName;
  // The steps on screen may go on from a dump with our own passes, which the survey does not.
  const checks = [...new Map(survey?.checks).set(functionName, checkOf(run)).values()];
  if (!isClean) return survey && <p className="coverage">The checker has been through {subject}.</p>;
  return (
    <p className="coverage" role="status">
      <span className={checks.every(isProved) ? "verdict proved" : "verdict undecided"} aria-hidden />{" "}
      <b>{state.compare ? "None in this run." : "None."}</b> {describeCoverage(checks, subject)}
    </p>
  );
}

function NotProved({ run: { plan, verdicts } }: { run: Run }) {
  const { show } = usePage();
  const steps = plan.steps.flatMap(({ name }, index) => {
    const verdict = verdicts[index];
    return verdict?.kind === "undecided" || verdict?.kind === "tested" ? [{ name, reason: verdict.detail }] : [];
  });
  return (
    steps.length > 0 && (
      <details>
        <summary>{counted(steps.length, "step")} of this function not proved</summary>
        {steps.map(({ name, reason }) => (
          <p key={name}>
            <button type="button" className="link" onClick={() => show({ pass: name })}>
              {name}
            </button>{" "}
            {reason}
          </p>
        ))}
      </details>
    )
  );
}
