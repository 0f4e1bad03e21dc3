// What is no finding, and yet no proof either: warnings, and steps that are undecided. Each kind is folded to a line.

import type { Run } from "../../backend/exploration";
import { usePage } from "../../state/context";
import { warningsOf } from "../../state/steps";
import { counted } from "../../ui/Section";

interface Entry {
  pass: string;
  message: string | undefined;
  instruction?: number;
}

export function Reservations({ run }: { run: Run }) {
  const steps = run.plan.steps.map(({ name }, index) => ({ pass: name, index, verdict: run.verdicts[index] }));
  const warnings = steps.flatMap(({ pass, index }) => warningsOf(run, index).map((warning) => ({ pass, ...warning })));
  const notProved = steps
    .filter(({ verdict }) => verdict?.kind === "undecided" || verdict?.kind === "tested")
    // Those that are always undecided go last, since they suggest nothing.
    .sort((first, second) => Number(first.verdict?.isRoutine) - Number(second.verdict?.isRoutine))
    .map(({ pass, verdict }) => ({ pass, message: verdict?.detail }));
  return (
    <>
      <Folded title={counted(warnings.length, "warning")} entries={warnings} />
      <Folded title={`${counted(notProved.length, "step")} of this function not proved`} entries={notProved} />
    </>
  );
}

function Folded({ title, entries }: { title: string; entries: Entry[] }) {
  const { show } = usePage();
  if (entries.length === 0) return null;
  return (
    <details>
      <summary>{title}</summary>
      {entries.map(({ pass, message, instruction }) => (
        <p key={`${pass} ${instruction} ${message}`}>
          <button
            type="button"
            className="link"
            onClick={() => show({ pass, ...(instruction !== undefined && { instructions: [instruction] }) })}
          >
            {pass}
          </button>{" "}
          {message}
        </p>
      ))}
    </details>
  );
}
