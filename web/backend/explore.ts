// Takes a text through the backend: finds its target, parses it, runs one function through the steps, and checks each.

import { proxy, type Remote } from "comlink";
import type { Connection } from "./connection";
import type {
  Comparison,
  Explorer,
  Note,
  Plan,
  Problem,
  Request,
  Switch,
  TargetChoice,
  TimedOutcome,
  VerdictView,
} from "./model";

export interface Job {
  source: string;
  request: Request;
  /** In place of the pack that the text calls for. */
  ownPack?: Uint8Array;
}

/** Puts a question about the steps that have run. Once the job is superseded, no answer comes. */
export type Ask = <T>(question: (explorer: Remote<Explorer>) => Promise<T>) => Promise<T>;

export interface Run {
  plan: Plan;
  /** One for each step that has run so far. */
  outcomes: TimedOutcome[];
  /** By step. The input has none, and nor has an allocator that is checked with its rewriter. */
  verdicts: (VerdictView | undefined)[];
  comparison?: Comparison;
  ask: Ask;
}

export interface Exploration {
  job: Job;
  targets: TargetChoice[];
  switches: Switch[];
  /** How much of a long log has been looked through. */
  progress?: number;
  pack?: string;
  /** The targets that fit, where the text does not say which it is for. */
  candidates?: TargetChoice[];
  triple?: string;
  functions: string[];
  functionName?: string;
  problems: Problem[];
  notes: Note[];
  run?: Run;
  /** Why the backend itself stopped: a bug of ours, or a failed download. */
  crash?: string;
  isFinished: boolean;
}

export interface Services {
  connection: Pick<Connection, "call" | "stop">;
  fetchPack(name: string): Promise<Uint8Array>;
}

const never = new Promise<never>(() => {});
/** Each panic costs a new worker and all the work so far. */
const MOST_PANICS = 4;

/** Publishes the exploration each time it grows, and nothing after `signal` aborts. */
export function explore(
  { connection, fetchPack }: Services,
  job: Job,
  signal: AbortSignal,
  publish: (exploration: Exploration) => void,
) {
  let exploration: Exploration = {
    job,
    targets: [],
    switches: [],
    functions: [],
    problems: [],
    notes: [],
    isFinished: false,
  };
  /** The message of each task that has brought the worker down. */
  const panics = new Map<string, string>();

  function update(news: Partial<Exploration>) {
    exploration = { ...exploration, ...news };
    if (!signal.aborted) publish(exploration);
  }

  const call: Connection["call"] = (question) =>
    signal.aborted
      ? never
      : connection.call(question).then(
          (answer) => (signal.aborted ? never : answer),
          (error) => (signal.aborted ? never : Promise.reject(error)),
        );

  function crash(error: Error) {
    if (!signal.aborted) connection.stop();
    update({ crash: error.message, run: undefined, progress: undefined, isFinished: true });
    return never;
  }

  /** A panic leaves the module unusable, but all else is still worth seeing: start again, and leave that task out. */
  async function survive<T>(name: string, task: () => Promise<T>, instead: (message: string) => T): Promise<T> {
    const panic = panics.get(name);
    if (panic !== undefined) return instead(`A bug in Lanescope stopped this ${name.split(" ")[0]}: ${panic}`);
    try {
      return await call(task);
    } catch (error) {
      if (panics.size === MOST_PANICS) throw error;
      panics.set(name, (error as Error).message);
      connection.stop();
      return attempt().then(() => never);
    }
  }

  async function attempt(): Promise<void> {
    const choices = await call((backend) => backend.choices());
    let isReading = true;
    const onProgress = proxy((progress: number) => isReading && update({ ...choices, progress }));
    const { pack, ...found } = await call((backend) => backend.read(job.source, job.request, onProgress));
    isReading = false;
    exploration = { ...exploration, ...choices, pack, progress: undefined };

    const tables = job.ownPack ?? pack;
    if (tables === undefined) return update({ ...found, isFinished: true });
    if (typeof tables === "string" && !(await call((backend) => backend.hasPack(tables)))) {
      const bytes = await fetchPack(tables);
      await call((backend) => backend.addPack(tables, bytes));
    }
    const explorer = await call((backend) => backend.open(tables));
    const { plan, ...input } = await call(() => explorer.overview());
    exploration = { ...exploration, ...input };
    if (plan) await runSteps(explorer, plan);
    update({ isFinished: true });
  }

  async function runSteps(explorer: Remote<Explorer>, plan: Plan) {
    const ask: Ask = (question) => call(() => question(explorer)).catch(crash);
    let run: Run = { plan, outcomes: [await call(() => explorer.runStep())], verdicts: [undefined], ask };
    const grow = (news: Partial<Run> = {}) => {
      run = { ...run, ...news };
      update({ run });
    };
    async function checkUpTo(end: number) {
      for (let step = run.verdicts.length; step < end; step++) {
        const verdict = await survive(`check ${step}`, () => explorer.check(step), undecided);
        grow({ verdicts: [...run.verdicts, verdict] });
      }
    }

    grow();
    for (const [step, { origin }] of [...plan.steps.entries()].slice(1)) {
      const result = await survive(`step ${step}`, () => explorer.runStep(), failed);
      grow({ outcomes: [...run.outcomes, result] });
      // A log goes on after a dump that cannot be read.
      if (result.outcome.failure && (origin !== "llc" || panics.has(`step ${step}`))) break;
      // A dump is checked while it is still parsed. Our own passes are quicker than their checks, so they all go first.
      if (origin === "llc") await checkUpTo(step + 1);
    }
    if (job.request.compare) grow({ comparison: await survive("comparison", () => explorer.compare(), incomparable) });
    await checkUpTo(run.outcomes.length - (run.outcomes.at(-1)?.outcome.failure ? 1 : 0));
  }

  attempt().catch(crash);
}

function failed(message: string): TimedOutcome {
  const failure = { message, instruction: undefined };
  return {
    outcome: { changes: { added: 0, removed: 0, edited: 0 }, decisions: 0, failure, complaints: [] },
    milliseconds: 0,
  };
}

function undecided(detail: string): VerdictView {
  return { kind: "undecided", detail, findings: [] };
}

function incomparable(failure: string): Comparison {
  return { steps: [], firstDifference: undefined, failure };
}
