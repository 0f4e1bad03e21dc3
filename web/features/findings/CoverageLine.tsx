import { usePage } from "../../state/context";
import { counted } from "../../ui/Section";
import { checkOf, describeCoverage, isProved } from "./coverage";

interface Props {
  /** Nothing at all is listed above this line. */
  isClean: boolean;
  hasFinding: boolean;
}

/** How far the checker has got, and in the end what it has proved. */
export function CoverageLine({ isClean, hasFinding }: Props) {
  const { exploration, isStale, survey } = usePage();
  if (!exploration || (!exploration.run && !survey)) return null;
  const { run, isFinished, isCancelled, isRecorded, functionName = "" } = exploration;
  const none = isClean ? "None so far. " : "";
  if (isStale || !(isFinished || isRecorded)) return isClean && <p className="coverage">Checking…</p>;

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

  let subject = functionName;
  if (survey) subject = survey.names.length === 2 ? "both functions" : `all ${survey.names.length} functions`;
  // The steps on screen may go on from a dump with our own passes, which the survey does not.
  const checks = [...new Map(survey?.checks).set(functionName, checkOf(run)).values()];
  if (hasFinding) return survey && <p className="coverage">The checker has been through {subject}.</p>;
  if (exploration.problems.some(({ isError }) => isError)) return null;
  if (!isClean) return <p className="coverage">{describeCoverage(checks, subject)}</p>;
  return (
    <p className="coverage" role="status">
      <span className={checks.every(isProved) ? "verdict proved" : "verdict undecided"} aria-hidden />{" "}
      <b>{run.comparison ? "None in this run." : "None."}</b> {describeCoverage(checks, subject)}
    </p>
  );
}
