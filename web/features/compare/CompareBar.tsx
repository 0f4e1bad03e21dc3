import "./compare.css";
import { X } from "lucide-react";
import type { CostsView } from "../../backend/model";
import { usePage } from "../../state/context";
import { stateOf } from "../../state/state";
import { runNames, type Step } from "../../state/steps";
import { IconButton } from "../../ui/IconButton";
import { FlagsField } from "../options/FlagsField";

const COSTS = ["copies", "spills", "reloads", "registers"] as const;

export function CompareBar({ step }: { step: Step }) {
  const { exploration, dispatch, show } = usePage();
  const plan = exploration?.run?.plan;
  const [theirs, ours] = runNames(plan);
  const steps = exploration?.run?.comparison?.steps;
  const cells = (costs: CostsView | undefined) => COSTS.map((cost) => <td key={cost}>{costs?.[cost]}</td>);
  const stop = () => dispatch({ type: "request", request: { compare: undefined }, view: { pass: step.name } });

  return (
    <section className="compare" aria-label="Comparison">
      <div>
        {!plan?.comparesLogs && <FlagsField label="Other run's flags" field="compare" />}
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
              <th scope="row">{theirs}</th>
              {cells(pair?.theirs)}
            </tr>
            <tr>
              <th scope="row">{ours}</th>
              {cells(pair?.ours)}
            </tr>
          </tbody>
        </table>
      ))}
      {plan?.comparesLogs ? (
        <button type="button" className="control" onClick={() => show({ tab: "logs" })}>
          All functions
        </button>
      ) : (
        <IconButton icon={X} label="Stop comparing" onClick={stop} />
      )}
    </section>
  );
}

/** "The same code" is said only of two runs that both obeyed their flags and reached their ends. */
function Outcome({ step }: { step: Step }) {
  const { exploration, isStale, dispatch, show, state } = usePage();
  const run = exploration?.run;
  if (!run?.comparison || isStale) return <p>Making the other run…</p>;
  const { firstDifference, failure, problems } = run.comparison;
  const first = run.plan.steps[firstDifference ?? -1]?.name;
  const [finding] = run.otherFindings ?? [];
  const theirs = runNames(run.plan)[0].toLowerCase();
  function swap(pass: string) {
    const { source, after = "", flags, compare, function: name, note } = state;
    if (compare) return dispatch({ type: "request", request: { flags: compare, compare: flags }, view: { pass } });
    dispatch({ type: "open", state: stateOf({ source: after, after: source, flags, function: name, note, pass }) });
  }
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
          Not applied to the {theirs}: {problem}
        </p>
      ))}
      {failure && <p className="warning">No comparison to the end: {failure}</p>}
      {finding && (
        <p className="failure">
          The {theirs} has a finding at{" "}
          <button type="button" className="link" title="Swaps the runs, to show it" onClick={() => swap(finding.pass)}>
            {finding.pass}
          </button>
          : {finding.sentence}
        </p>
      )}
    </>
  );
}
