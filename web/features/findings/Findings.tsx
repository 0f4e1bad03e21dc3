import "./findings.css";
import type { Run } from "../../backend/explore";
import type { Complaint, Failure, Place } from "../../backend/model";
import { usePage } from "../../state/context";
import { useKeys } from "../../ui/keys";
import { Hint, Section } from "../../ui/Section";
import { useSetFlag } from "../options/Toolbar";
import { Crashes } from "./Crashes";
import { Finding } from "./Finding";
import { listFindings } from "./list";

interface Props {
  refusal: string | undefined;
  retry(): void;
  reveal(place: Place): void;
}

export function Findings({ refusal, retry, reveal }: Props) {
  const { exploration, state, step, show } = usePage();
  const setFlag = useSetFlag();
  const { problems = [], candidates = [], run, restarts = [], isFinished, isCancelled } = exploration ?? {};
  const failures = run ? failedSteps(run) : [];
  const findings = run ? listFindings(run) : [];
  const isClean = isFinished && problems.length + failures.length + findings.length + restarts.length === 0 && !refusal;

  function next() {
    const here = step?.index ?? 0;
    const later = findings.find(
      (each) => each.step > here || (each.step === here && each.index > (state.finding ?? -1)),
    );
    const finding = later ?? findings[0];
    if (finding) show(finding.view);
  }
  useKeys({ nextFinding: next });

  const tools = findings.length > 0 && (
    <button type="button" className="control" onClick={next}>
      Next finding <kbd>n</kbd>
    </button>
  );
  return (
    <Section title="Findings" tools={tools}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <div className="findings scrolls" aria-live="polite" tabIndex={0}>
        {isClean && run && (
          <Hint>{isCancelled ? "None so far, but the checks were cancelled." : `None. ${tally(run)}`}</Hint>
        )}
        <ul>
          {refusal && <Finding heading="Not opened">{refusal}</Finding>}
          <Crashes retry={retry} />
          {candidates.length > 0 && (
            <Finding heading="Which target is this for?" isWarning>
              {candidates.map(({ title, triple }) => (
                <button key={triple} type="button" className="control" onClick={() => setFlag("mtriple", triple)}>
                  {title}
                </button>
              ))}
            </Finding>
          )}
          {findings.map(({ step, index, culprit, sentence, view }) => (
            <Finding key={`${step} ${index}`} heading={culprit} onOpen={() => show(view)}>
              {sentence}
            </Finding>
          ))}
          {failures.map(({ heading, message, view }) => (
            <Finding key={heading + message + view.instructions} heading={heading} onOpen={() => show(view)}>
              {message}
            </Finding>
          ))}
          {problems.map(({ place, message, isError, instruction }, index) => (
            <Finding
              // biome-ignore lint/suspicious/noArrayIndexKey: problems have no identity but their position.
              key={index}
              heading={
                place ? `${place.isInAfter ? "After, line" : "Line"} ${place.line}, column ${place.column}` : "Input"
              }
              isWarning={!isError}
              onOpen={
                place &&
                (() => {
                  if (instruction !== undefined) show({ pass: run?.plan.steps[0]?.name, instructions: [instruction] });
                  reveal(place);
                })
              }
            >
              {message}
            </Finding>
          ))}
        </ul>
        {run && <Undecided run={run} />}
      </div>
    </Section>
  );
}

function tally({ verdicts }: Run): string {
  const checked = verdicts.filter((verdict) => verdict !== undefined);
  const proved = checked.filter(({ kind }) => kind === "proved").length;
  if (checked.length === 0) return "The function verifies.";
  return proved === checked.length ? "Every step is proved." : `${proved} of ${checked.length} steps are proved.`;
}

function Undecided({ run: { plan, verdicts } }: { run: Run }) {
  const { show } = usePage();
  const steps = plan.steps.flatMap(({ name }, index) => {
    const verdict = verdicts[index];
    return verdict?.kind === "undecided" ? [{ name, reason: verdict.detail }] : [];
  });
  return (
    steps.length > 0 && (
      <details>
        <summary>{steps.length} undecided</summary>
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

/** The steps that failed, and the dumps that disagree with what LLVM printed beside them. */
function failedSteps({ plan, outcomes }: Run) {
  return outcomes.flatMap(({ outcome: { failure, complaints } }, step) => {
    const pass = plan.steps[step]?.name;
    const listed = (heading: string, { message, instruction, register }: Failure & Partial<Complaint>) => {
      return {
        heading,
        message,
        view: { pass, register, instructions: instruction === undefined ? [] : [instruction] },
      };
    };
    const own = complaints.map((complaint) => listed(`LLVM's own state at ${pass}`, complaint));
    return failure ? [listed(`${pass} failed`, failure), ...own] : own;
  });
}
