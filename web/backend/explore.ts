// Takes a text through the backend: finds its target, parses it, and runs one function through the steps.

import type { Remote } from "comlink";
import type { Connection } from "./connection";
import type { Explorer, Plan, Problem, Settings, TargetChoice, TimedOutcome } from "./model";

export interface Request {
  source: string;
  settings: Settings;
  /** The first function is taken if the text has none of this name. */
  functionName: string | undefined;
}

/** Puts a question about the steps that have run. Once the request is superseded, no answer comes. */
export type Ask = <T>(question: (explorer: Remote<Explorer>) => Promise<T>) => Promise<T>;

export interface Run {
  plan: Plan;
  /** One for each step that has run so far. */
  outcomes: TimedOutcome[];
  ask: Ask;
}

export interface Exploration {
  request: Request;
  targets: TargetChoice[];
  triple?: string;
  functions: string[];
  functionName?: string;
  problems: Problem[];
  run?: Run;
  /** Why the backend itself stopped: a bug of ours, or a failed download. */
  crash?: string;
  isFinished: boolean;
}

const never = new Promise<never>(() => {});

/** Publishes the exploration each time it grows, and nothing after `signal` aborts. */
export function explore(
  connection: Pick<Connection, "call" | "stop">,
  request: Request,
  signal: AbortSignal,
  publish: (exploration: Exploration) => void,
) {
  const { source, settings, functionName } = request;
  let exploration: Exploration = { request, targets: [], functions: [], problems: [], isFinished: false };

  function update(news: Partial<Exploration>) {
    exploration = { ...exploration, ...news };
    publish(exploration);
  }

  const call: Connection["call"] = (question) =>
    signal.aborted
      ? never
      : connection.call(question).then(
          (answer) => (signal.aborted ? never : answer),
          (error) => (signal.aborted ? never : Promise.reject(error)),
        );

  function crash(error: Error) {
    connection.stop();
    update({ crash: error.message, run: undefined, isFinished: true });
    return never;
  }

  /** `panic` is the step that brought the last attempt down, which this one stops short of. */
  async function attempt(panic?: { step: number; message: string }): Promise<void> {
    const targets = await call((backend) => backend.targets());
    const { pack, problems } = await call((backend) => backend.choosePack(source, settings));
    if (pack === undefined) return update({ targets, problems, isFinished: true });

    const explorer = await call((backend) => backend.open(source, settings, pack, functionName));
    const { plan, ...input } = await call(() => explorer.overview());
    if (!plan) return update({ targets, ...input, isFinished: true });

    const ask: Ask = (question) => call(() => question(explorer)).catch(crash);
    let outcomes: TimedOutcome[] = [];
    for (const step of plan.steps.keys()) {
      let result: TimedOutcome;
      try {
        result = step === panic?.step ? panicOutcome(panic.message) : await call(() => explorer.runStep());
      } catch (error) {
        if (panic || step === 0) throw error;
        // A panic leaves the module unusable, but the steps before it are still worth seeing.
        connection.stop();
        return attempt({ step, message: (error as Error).message });
      }
      outcomes = [...outcomes, result];
      const isFinished = result.outcome.failure !== undefined || outcomes.length === plan.steps.length;
      update({ targets, ...input, run: { plan, outcomes, ask }, isFinished });
      if (isFinished) return;
    }
  }

  attempt().catch(crash);
}

function panicOutcome(message: string): TimedOutcome {
  const failure = { message: `A bug in Lanescope stopped this step: ${message}`, instruction: undefined };
  return { outcome: { changes: { added: 0, removed: 0, edited: 0 }, decisions: 0, failure }, milliseconds: 0 };
}
