// Lanescope's passes and checker, for programs in Node.

import type { Explorer, Paste, Plan } from "../web/backend/generated/lanescope.js";
import { Backend } from "./backend.js";
import { InputError } from "./errors.js";
import { checkArguments, inputError, refusal, withPack } from "./reading.js";
import type { Options, Run, Step } from "./types.js";

export type * from "./report-types.js";
export { compare, replay, spills } from "./reports.js";
export type * from "./types.js";
export { InputError };

/** Puts a question to a run that is still there. */
type Ask = <T>(question: (explorer: Explorer) => T) => T;

/**
 * Takes one function of `source` through register allocation. The text may be MIR in any form that the page reads; the
 * steps of an `llc` log are its dumps. Rejects with an `InputError` if the text or the flags are wrong.
 */
export async function runPasses(source: string, options: Options = {}): Promise<Run> {
  checkArguments([source], options);
  const backend = await Backend.get();
  let explorer: Explorer | undefined = open(backend, source, options);
  const ask: Ask = (question) =>
    backend.call(() => {
      if (!explorer) throw new Error("this run has been freed");
      return question(explorer);
    });
  function free() {
    if (explorer) backend.free(explorer);
    explorer = undefined;
  }

  try {
    return { ...run(ask, options.function), free };
  } catch (error) {
    free();
    throw error;
  }
}

function open(backend: Backend, source: string, options: Options): Explorer {
  const request = { flags: [...(options.flags ?? [])], function: options.function, after: options.after };
  return withPack(backend, [source], request, options.pack, ([paste], pack) =>
    // Opening uses a paste up, so it gets one of its own, which shares the text.
    ((paste as Paste).forRequest(request) as Paste).open(pack),
  );
}

function run(ask: Ask, wanted: string | undefined): Omit<Run, "free"> {
  const overview = ask((explorer) => explorer.overview());
  const { triple, functions, functionName, problems, plan } = overview;
  if (wanted !== undefined && !functions.includes(wanted)) {
    throw inputError(`there is no function '${wanted}', only ${functions.join(", ")}`);
  }
  if (!plan || functionName === undefined || problems.some(({ isError }) => isError)) throw refusal(problems);

  const steps = runSteps(ask, plan);
  return {
    triple,
    function: functionName,
    functions,
    notes: [...problems, ...overview.notes].map(({ message, place }) => ({ message, place })),
    steps,
    step(name) {
      const step = steps.find((step) => step.name === name);
      if (!step) throw new Error(`there is no step '${name}', only ${steps.map(({ name }) => name).join(", ")}`);
      return step;
    },
    mir: () => (steps.at(-1) as Step).mir(),
  };
}

function runSteps(ask: Ask, plan: Plan): Step[] {
  const steps: Step[] = [];
  for (const [index, { name, origin, caveat }] of plan.steps.entries()) {
    const { outcome, milliseconds } = ask((explorer) => explorer.runStep());
    const failure = outcome.failure?.message;
    const askOfResult: Ask = (question) => {
      if (failure !== undefined) throw new Error(`${name} failed: ${failure}`);
      return ask(question);
    };
    steps.push({
      name,
      changes: outcome.changes,
      milliseconds,
      failure,
      caveat,
      mir: () => askOfResult((explorer) => explorer.mir(index)),
      decisions: () => ask((explorer) => explorer.decisions(index)),
      interval: (register) => askOfResult((explorer) => explorer.interval(index, register)),
      check: () => (failure === undefined ? ask((explorer) => explorer.check(index)) : undecided(failure)),
    });
    if (failure !== undefined && origin !== "llc") break;
  }
  return steps;
}

function undecided(detail: string) {
  return { kind: "undecided" as const, detail, findings: [] };
}
