import type { Exploration } from "../../backend/exploration";
import { usePage } from "../../state/context";
import { lastReachable } from "../../state/steps";
import { useKeys } from "../../ui/keys";

/** How far the backend has got, and the way to stop it. */
export function Progress() {
  const { exploration, isStale } = usePage();
  const isCancelled = exploration?.isCancelled && !isStale;
  useKeys({ cancel: () => (isCancelled ? exploration.retry() : exploration?.cancel()) });
  if (!exploration) return null;
  if (isCancelled) {
    return (
      <div className="work">
        <span role="status">Cancelled</span>
        <button type="button" className="control" onClick={exploration.retry}>
          Run again
        </button>
      </div>
    );
  }
  if (exploration.isFinished && !isStale) return null;
  if (exploration.isRecorded && !isStale) {
    return (
      <div className="work running">
        <span>{LOADING}</span>
        <progress aria-label={LOADING} />
      </div>
    );
  }
  const [label, done] = isStale ? [READING] : describe(exploration);
  return (
    <div className="work running">
      <span>{label}</span>
      <button type="button" className="control" onClick={exploration.cancel}>
        Cancel
      </button>
      <progress aria-label={label} value={done} />
    </div>
  );
}

const LOADING = "Loading the backend";
const READING = "Reading the text";

function describe({ run, progress }: Exploration): [label: string, done?: number] {
  if (!run) return [READING, progress];
  const count = lastReachable(run) + 1;
  const next = run.plan.steps[run.outcomes.length];
  if (run.outcomes.length < count && next?.origin !== "llc")
    return [`Running ${next?.name}`, run.outcomes.length / count];
  if (run.verdicts.length >= count && run.comparison && !run.otherFindings) return ["Checking the other run"];
  if (run.verdicts.length >= count && run.plan.steps[1]?.origin === "llc") return ["Replaying the log"];
  return ["Checking the steps", run.verdicts.length / count];
}
