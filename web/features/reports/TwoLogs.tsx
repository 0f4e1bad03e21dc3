// Two logs: their functions by the change in cost, and for one function the costs at each step.

import "./reports.css";
import type { Exploration } from "../../backend/exploration";
import type { ComparedFunction, Counts } from "../../backend/model";
import { usePage } from "../../state/context";
import { LeftOut, Ranking } from "./Ranking";
import { useRanking } from "./useRanking";
import { costText } from "./words";

export function TwoLogs() {
  const { exploration } = usePage();
  return exploration && <Functions exploration={exploration} />;
}

function Functions({ exploration: { job, functionName } }: { exploration: Exploration }) {
  const { dispatch } = usePage();
  const { flags, after } = job.request;
  const { ranking, failure } = useRanking({ ...job, request: { flags, after } }, (backend, pack) =>
    backend.compareLogs(pack),
  );
  const functions = ranking?.functions ?? [];
  const change = (compared: ComparedFunction | undefined) => (compared ? compared.new.cost - compared.old.cost : 0);
  const entries = functions.map((compared) => ({
    key: compared.name,
    title: compared.name,
    figure: (change(compared) > 0 ? "+" : "") + costText(change(compared)),
    detail: compared.firstDifference ? `parts at ${compared.firstDifference}` : "the same throughout",
    share: Math.abs(change(compared) / (change(functions[0]) || 1)),
  }));
  // Without a pass, the page shows the first that differs.
  const open = (name: string) => dispatch({ type: "request", request: { function: name }, view: { pass: undefined } });
  const current = functions.find(({ name }) => name === functionName);
  const only = (log: string, names: string[] = []) =>
    names.length > 0 && (
      <p className="aside">
        Only in the {log} log: {names.join(", ")}
      </p>
    );
  return (
    <div className="report" aria-busy={!ranking && !failure}>
      <Ranking label="Functions by change in cost" entries={entries} current={functionName} choose={open}>
        {!ranking && <p className="aside">{failure ?? <progress aria-label="Comparing the logs" />}</p>}
        {only("old", ranking?.onlyInOld)}
        {only("new", ranking?.onlyInNew)}
        <LeftOut skipped={ranking?.skipped ?? []} />
      </Ranking>
      {current && <Steps compared={current} />}
    </div>
  );
}

function Steps({ compared: { steps, firstDifference, lines, endsAlike } }: { compared: ComparedFunction }) {
  const { show } = usePage();
  const figures = (counts: Counts | undefined) =>
    counts
      ? `${counts.stores} / ${counts.reloads} / ${counts.copies} / ${counts.recomputations} (${costText(counts.cost)})`
      : "no such step";
  const latest = { old: "", new: "" };
  const changing = steps.filter((step) => {
    const now = { old: step.old ? figures(step.old) : latest.old, new: step.new ? figures(step.new) : latest.new };
    const changes = now.old !== latest.old || now.new !== latest.new;
    Object.assign(latest, now);
    return changes;
  });
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <section className="details" aria-label="Where the logs part" tabIndex={0}>
      {lines && (
        <p>
          They first differ after <b>{firstDifference}</b>, in {lines.block}
          {endsAlike && ", and end alike"}. The old log has <code>{lines.first}</code>, and the new one{" "}
          <code>{lines.second}</code>.
        </p>
      )}
      <table>
        <caption>Stores / reloads / copies / recomputations (cost), at the steps that change them</caption>
        <thead>
          <tr>
            <th scope="col">Step</th>
            <th scope="col">Old log</th>
            <th scope="col">New log</th>
          </tr>
        </thead>
        <tbody>
          {changing.map(({ pass, oldStep, newStep, old, new: now }) => (
            <tr key={`${oldStep} ${newStep}`}>
              <th scope="row">
                {newStep ? (
                  <button type="button" className="link" onClick={() => show({ pass: newStep })}>
                    {newStep}
                  </button>
                ) : (
                  pass
                )}
              </th>
              <td>{figures(old)}</td>
              <td>{figures(now)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
