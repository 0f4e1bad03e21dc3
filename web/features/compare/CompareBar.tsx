import "./compare.css";
import type { CostsView } from "../../backend/model";
import { usePage } from "../../state/context";
import type { Step } from "../../state/steps";
import { FlagsField } from "../options/FlagsField";

const COSTS = ["copies", "spills", "reloads", "registers"] as const;

/** `flags` are the other run's. */
export function CompareBar({ flags, step }: { flags: string[]; step: Step }) {
  const { exploration, dispatch, show } = usePage();
  const run = exploration?.run;
  const comparison = run?.comparison;
  const first = run?.plan.steps[comparison?.firstDifference ?? -1]?.name;
  const [here, last] = [comparison?.steps[step.index], comparison?.steps.at(-1)];
  const cells = (costs: CostsView | undefined) => COSTS.map((cost) => <td key={cost}>{costs?.[cost]}</td>);
  const headings = COSTS.map((cost) => (
    <th key={cost} scope="col">
      {cost}
    </th>
  ));

  return (
    <section className="compare" aria-label="Comparison">
      <div>
        <FlagsField
          label="Other run's flags"
          flags={flags}
          onChange={(compare) => dispatch({ type: "request", request: { compare } })}
        />
        <p>
          {first && (
            <>
              The runs first differ at{" "}
              <button type="button" className="link" onClick={() => show({ pass: first })}>
                {first}
              </button>
              .{" "}
            </>
          )}
          {comparison && !first && !comparison.failure && "The runs give the same code at every step. "}
          {comparison?.failure && `The other run stopped: ${comparison.failure}. `}
          <button
            type="button"
            className="link"
            onClick={() => dispatch({ type: "request", request: { compare: undefined }, view: { pass: step.name } })}
          >
            Stop comparing
          </button>
        </p>
      </div>
      {[["At this step", here] as const, ["At the end", last] as const].map(([when, pair]) => (
        <table key={when} aria-label={when}>
          <tbody>
            <tr>
              <th scope="col">{when}</th>
              {headings}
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
    </section>
  );
}
