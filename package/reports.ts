// The reports of `lanescope spills`, `replay` and `compare`, as the data of their `--json`.

import type { Pack, Paste } from "../web/backend/generated/lanescope.js";
import { Backend } from "./backend.js";
import { checkArguments, inputError, refusal, withPack } from "./reading.js";
import type { ComparisonReport, ReplayReport, ReportOptions, SpillReport } from "./report-types.js";

/** Where and why the functions spill: in an `llc` log, or else under our own passes. */
export function spills(source: string, options: ReportOptions = {}): Promise<SpillReport> {
  return report([source], options, ([paste], pack, names) => (paste as Paste).spills(pack, names));
}

/** Makes each step of an `llc` log again with our pass. */
export function replay(log: string, options: ReportOptions = {}): Promise<ReplayReport> {
  return report([log], options, ([paste], pack, names) => {
    if (!paste?.hasSteps()) throw inputError("there is no step to replay: the text is not a log");
    return paste.replay(pack, names);
  });
}

/** Finds where two logs part. */
export function compare(old: string, current: string, options: ReportOptions = {}): Promise<ComparisonReport> {
  return report([old, current], options, ([first, second], pack, names) =>
    (first as Paste).compareWith(second as Paste, pack, names),
  );
}

async function report<T>(
  sources: string[],
  options: ReportOptions,
  make: (pastes: Paste[], pack: Pack, names: string[] | undefined) => T,
): Promise<T> {
  checkArguments(sources, options);
  const wanted = options.function;
  return withPack(await Backend.get(), sources, { flags: [...(options.flags ?? [])] }, options.pack, (pastes, pack) => {
    for (const paste of pastes) {
      // With a pack of the caller's, it is no error that the text's target has none of ours.
      const problems = paste.problems();
      if (problems.some(({ isError }) => isError)) throw refusal(problems);
      if (wanted !== undefined && !paste.functionNames().includes(wanted))
        throw inputError(`there is no function '${wanted}'`);
    }
    return make(pastes, pack, wanted === undefined ? undefined : [wanted]);
  });
}
