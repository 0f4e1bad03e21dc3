// The backend's answers about one job, recorded when the page was built. They stand in until the module has arrived.

import type { Remote } from "comlink";
import type { Ask, Exploration, Run } from "./exploration";
import type { CodeWindow, DecisionView, Explorer, Frame, Pressure } from "./model";
import type { Task } from "./runner";
import type { Job } from "./workers";

export interface Recording {
  job: Job;
  found: Omit<Exploration, "job" | "run" | "restarts" | "isFinished">;
  run: Pick<Run, "plan" | "outcomes" | "verdicts">;
  /** By the `keyOf` their frame. */
  listings: Record<string, RecordedListing>;
  /** By step. */
  decisions: DecisionView[][];
}

export interface RecordedListing {
  /** Every row. */
  window: CodeWindow;
  pressure: Pressure[];
  /** By instruction. */
  rows: Record<number, number>;
}

/** The same text for two frames or requests that differ only in fields that are absent, false or empty. */
export function keyOf(fields: object): string {
  const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : value !== undefined && value !== false);
  const entries = Object.entries(fields).filter(([, value]) => isSet(value));
  return JSON.stringify(entries.sort(([first], [second]) => first.localeCompare(second)));
}

export function isRecordingOf({ job: recorded }: Recording, { source, request, ownPack }: Job): boolean {
  // An empty list of flags to compare with still asks for a second run.
  if (source !== recorded.source || ownPack || request.compare) return false;
  return keyOf(request) === keyOf(recorded.request);
}

/**
 * Publishes the recording at once, and the exploration that `explore` starts when that has finished. A question that
 * the recording cannot answer waits for it. Returns the way to cancel.
 */
export function exploreRecorded(
  recording: Recording,
  job: Job,
  explore: (publish: (news: Exploration) => void) => () => void,
  publish: (news: Exploration) => void,
): () => void {
  let live: Run | undefined;
  let onLive: (run: Run) => void;
  const arrival = new Promise<Run>((resolve) => {
    onLive = resolve;
  });
  // The views take another `ask` for another text, so this one outlasts the recording.
  const ask: Ask = (question, signal) => {
    if (live) return live.ask(question, signal);
    return question(standIn(recording, async (call) => (await arrival).ask(call, signal)));
  };
  const askWhenIdle: Ask = async (question, signal) => (await arrival).askWhenIdle(question, signal);

  const run = { ...recording.run, ask, askWhenIdle };
  publish({ ...recording.found, job, run, restarts: [], isRecorded: true, isFinished: false });
  return explore((news) => {
    if (!news.isFinished) return;
    live = news.run;
    if (live) onLive(live);
    publish({ ...news, run: live && { ...live, ask, askWhenIdle } });
  });
}

/** An explorer that answers from the recording where it can, and otherwise passes the call on. */
function standIn({ listings, decisions }: Recording, passOn: <T>(call: Task<T>) => Promise<T>): Remote<Explorer> {
  const ofListing: Record<string, (listing: RecordedListing, instructions: number[]) => unknown> = {
    code: ({ window }) => window,
    codeNear: ({ window }) => window,
    pressure: ({ pressure }) => pressure,
    follow: ({ rows }, instructions) => instructions.filter((id) => id in rows),
    locate({ rows }, instructions) {
      const instruction = instructions.find((id) => id in rows);
      return instruction === undefined ? undefined : { instruction, row: rows[instruction] };
    },
  };
  async function call(method: string, args: unknown[]) {
    if (method === "decisionsIn") {
      const [step, start, end] = args as [number, number, number];
      return decisions[step]?.slice(start, end);
    }
    const answer = ofListing[method];
    const listing = answer && listings[keyOf(args[0] as Frame)];
    if (listing) return answer(listing, args[1] as number[]);
    return passOn((explorer) => Reflect.get(explorer, method)(...args));
  }
  return new Proxy({} as Remote<Explorer>, {
    get:
      (_, method: string) =>
      (...args: unknown[]) =>
        call(method, args),
  });
}
