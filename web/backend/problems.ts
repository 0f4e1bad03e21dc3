// Reads an edited text in a worker of its own, so that the last good one stays open in the others.

import { callsUntil } from "./calls";
import type { Problem } from "./model";
import { type Job, Workers } from "./workers";

const workers = new Workers();

/** Never settles once `signal` aborts. A crash counts as no problem, since the exploration will report it. */
export async function problemsOf(job: Job, signal: AbortSignal): Promise<Problem[]> {
  const connection = workers.viewer;
  await connection.waitUntilIdle(signal);
  const call = callsUntil(signal, connection);
  try {
    const { pack, problems } = await workers.read(connection, call, job);
    const tables = job.ownPack ?? pack;
    if (tables === undefined) return problems;
    const explorer = await workers.open(connection, call, job, tables);
    return (await call(() => explorer.overview())).problems;
  } catch {
    connection.stop();
    return [];
  }
}
