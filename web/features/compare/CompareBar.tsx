import "./compare.css";
import { X } from "lucide-react";
import type { CostsView } from "../../backend/model";
import { usePage } from "../../state/context";
import type { Step } from "../../state/steps";
import { IconButton } from "../../ui/IconButton";
import { FlagsField } from "../options/FlagsField";

const COSTS = ["copies", "spills", "reloads", "registers"] as const;

export function CompareBar({ step }: { step: Step }) {
  const { exploration, dispatch } = usePage();
  const steps = exploration?.run?.comparison?.steps;
  const cells = (costs: CostsView | undefined) => COSTS.map((cost) => <td key={cost}>{costs?.[cost]}</td>);
  const stop = () => dispatch({ type: "request", request: { compare: undefined }, view: { pass: step.name } });

  return (
    <section className="compare" aria-label="Comparison">
      <div>
        <FlagsField label="Other run's flags" field="compare" />
        <Outcome step={step} />
      </div>
      {[["At this step", steps?.[step.index]] as const, ["At the end", steps?.at(-1)] as const].map(([when, pair]) => (
        <table key={when} aria-label={when}>
          <tbody>
            <tr>
              <th scope="col">{when}</th>
              {COSTS.map((cost) => (
                <th key={cost} scope="col">
                  {cost}
                </th>
              ))}
            </tr>
            <tr>
              <th scope="row">Other run</th>
              {cells(pair?.theirs)}
            </tr>
            <tr>
              <th scope="row">This run</th>
              {cells(pair?.ours)}
            </tr>
          </tbody>
        </table>
      ))}
      <IconButton icon={X} label="Stop comparing" onClick={stop} />
    </section>
  );
}

/** "The same code" is said only of two runs that both obeyed their flags and reached their ends. */
function Outcome({ step }: { step: Step }) {
  const { exploration, isStale, dispatch, show, state } = usePage();
  const run = exploration?.run;
  if (!run?.comparison || isStale) return <p>Making the other run…</p>;
  const { firstDifference, failure, problems, findings } = run.comparison;
  const first = run.plan.steps[firstDifference ?? -1]?.name;
  const [finding] = findings;
  const swap = (pass: string) =>
    dispatch({ type: "request", request: { flags: state.compare, compare: state.flags }, view: { pass } });
  return (
    <>
      {first && (
        <p>
          The runs first differ at{" "}
          {first === step.name ? (
            "this step"
          ) : (
            <button type="button" className="link" onClick={() => show({ pass: first })}>
              {first}
            </button>
          )}
          .
        </p>
      )}
      {!first && !failure && problems.length === 0 && <p>The runs give the same code at every step.</p>}
      {problems.map((problem) => (
        <p key={problem} className="warning">
          Not applied to the other run: {problem}
        </p>
      ))}
      {failure && <p className="warning">The other run stopped: {failure}</p>}
      {finding && (
        <p className="failure">
          The other run has a finding at{" "}
          <button type="button" className="link" title="Swaps the runs, to show it" onClick={() => swap(finding.pass)}>
            {finding.pass}
          </button>
          : {finding.sentence}
        </p>
      )}
    </>
  );
}
