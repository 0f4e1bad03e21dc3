// Work on all the functions of a text, away from the workers of the one on screen.

import type { Remote } from "comlink";
import { callsUntil } from "./calls";
import type { Backend } from "./worker";
import { type Job, Workers } from "./workers";

/** What the checker made of one function's steps. */
export interface FunctionCheck {
  proved: number;
  /** Right on samples of the inputs, which is no proof. */
  tested: number;
  undecided: number;
  /** The first. The steps after it are not checked. */
  finding?: { pass: string; culprit: string; sentence: string };
  /** Why it could not be read, or could not be taken through all its steps. */
  failure?: string;
}

/** Reports each function as it is done, and nothing after `signal` aborts. */
export async function checkFunctions(
  job: Job,
  pack: string | Uint8Array,
  names: string[],
  signal: AbortSignal,
  report: (name: string, check: FunctionCheck) => void,
) {
  const workers = new Workers();
  const connection = workers.judge;
  const call = callsUntil(signal, connection);
  signal.addEventListener("abort", () => connection.stop());
  for (const name of names) {
    try {
      await workers.open(connection, call, { ...job, request: { ...job.request, function: name } }, pack);
      report(name, await call((backend) => backend.checkAllSteps()));
    } catch (error) {
      // A panic leaves the module unusable.
      connection.stop();
      report(name, { proved: 0, tested: 0, undecided: 0, failure: `The backend stopped: ${(error as Error).message}` });
    }
  }
  connection.stop();
}

/** Has a worker of its own rank all the functions. It never settles once `signal` aborts. */
export async function rank<T>(
  job: Job,
  pack: string | Uint8Array,
  signal: AbortSignal,
  report: (backend: Remote<Backend>) => Promise<T>,
): Promise<T> {
  const workers = new Workers();
  const call = callsUntil(signal, workers.judge);
  signal.addEventListener("abort", () => workers.stop());
  try {
    await workers.prepare(workers.judge, call, job, pack);
    return await call(report);
  } finally {
    workers.stop();
  }
}
