// Runs a whole lesson before its first step is shown, in workers of its own. That finds each step's view and question,
// and every mistake that only a run can show.

import { useEffect, useState } from "react";
import { type Exploration, explore } from "../../backend/explore";
import type { Link, Mistake, Note, Phrase, StepSetup, StepSpec } from "../../backend/model";
import { splitFlags, upgradedFlags } from "../../backend/oneOff";
import { Workers } from "../../backend/workers";
import { type State, stateOf } from "../../state/state";
import { tokenize } from "../../ui/syntax/tokens";
import type { Lesson, Program } from "./lesson";

/** A lesson's text counts on the order of its instructions, so the scheduler runs only if its flags ask for it. */
const BASE_FLAGS = ["-enable-misched=false"];

export interface DryRun {
  /** By step. */
  steps: PreparedStep[];
  /** Those of the file too, in the order of its lines. */
  mistakes: Mistake[];
  /** Why the backend itself stopped. */
  crash?: string;
}

export interface PreparedStep {
  /** What the explorer must run. */
  request: State;
  /** Absent if the code cannot be run. */
  setup: StepSetup | undefined;
}

/** Nothing until it is over. */
export function useDryRun(lesson: Lesson): DryRun | undefined {
  const [done, setDone] = useState<{ lesson: Lesson; dryRun: DryRun }>();
  useEffect(() => {
    const workers = new Workers();
    runLesson(lesson, new Runs(workers))
      .catch(({ message }: Error) => ({ steps: [], mistakes: lesson.mistakes, crash: message }))
      .then((dryRun) => setDone({ lesson, dryRun }))
      .finally(() => workers.stop());
    return () => workers.stop();
  }, [lesson]);
  return done?.lesson === lesson ? done.dryRun : undefined;
}

async function runLesson({ steps, mistakes: ofFile }: Lesson, runs: Runs): Promise<DryRun> {
  const mistakes = [...ofFile];
  const prepared: PreparedStep[] = [];
  const reported = new Set<string>();
  const split = new Map<Phrase, string[]>();

  /** `earlier` and the flags of one more line. A new problem without a place is then that line's. */
  async function addLine(earlier: string[], phrase: Phrase, program: Program): Promise<string[]> {
    const { source, after, flags: opening } = program;
    const known = split.get(phrase);
    if (known) return [...earlier, ...known];
    const own = await splitFlags(phrase.text).catch(({ message }: Error) => {
      mistakes.push({ line: phrase.line, message });
      return [];
    });
    split.set(phrase, own);
    const flags = [...earlier, ...own];
    const { problems, notes } = await runs.run({ source, after: after?.text, flags });
    const placed = problems.map(({ message, place }) => ({
      message,
      line: place && (after && place.isInAfter ? after : opening).line + place.line,
    }));
    for (const { message, line } of [...placed, ...undefinedRegisters(notes, program)]) {
      const identity = `${opening.line} ${line} ${message}`;
      if (!reported.has(identity)) mistakes.push({ line: line ?? phrase.line, message });
      reported.add(identity);
    }
    return flags;
  }

  for (const [index, step] of steps.entries()) {
    const { program } = step;
    let flags = await addLine(BASE_FLAGS, program.flags, program);
    if (step.flags) flags = await addLine(flags, step.flags, program);
    const compare = step.compare && (await addLine(flags, step.compare, program));
    let request = stateOf({ source: program.source, after: program.after?.text, flags, compare, textId: index });
    let setup = await runs.stage(request, step.spec);
    if (setup?.mistakes.length) {
      // The lesson may name a pass that ran unasked when it was written.
      const named = { pass: step.spec.pass?.text, base: step.spec.base?.text };
      request = stateOf({ ...request, ...(await upgradedFlags({ source: program.source, flags, compare, ...named })) });
      setup = await runs.stage(request, step.spec);
    }
    prepared.push({ request, setup });
    mistakes.push(...(setup?.mistakes ?? []));
  }
  return { steps: prepared, mistakes: mistakes.sort((a, b) => a.line - b.line) };
}

/** The backend takes a register that nothing defines for the input of a fragment. In a lesson it is a slip. */
function undefinedRegisters(notes: Note[], { source, flags }: Program): { message: string; line: number }[] {
  const registersIn = (text: string) => tokenize(text).flatMap(({ kind, text }) => (kind === "register" ? [text] : []));
  const incoming = notes.filter(({ message }) => /before any def|from outside/.test(message));
  return incoming
    .flatMap(({ message }) => registersIn(message))
    .map((register) => ({
      message: `nothing defines \`${register}\``,
      line: flags.line + 1 + source.split("\n").findIndex((line) => registersIn(line).includes(register)),
    }));
}

/** Makes one run at a time. Its promises reject if the backend stops. */
class Runs {
  #last: { key: string; exploration: Promise<Exploration> } | undefined;
  #fail: (error: Error) => void = () => {};
  #failure = new Promise<never>((_, reject) => {
    this.#fail = reject;
  });

  constructor(private readonly workers: Workers) {}

  run({ source, after, flags, compare }: Link): Promise<Exploration> {
    const job = { source, request: { flags, after, compare } };
    const start = (finish: (exploration: Exploration) => void) =>
      explore(this.workers, job, new AbortController().signal, (news) => {
        const crash = news.crash ?? news.restarts[0]?.cause;
        if (crash) this.#fail(new Error(crash));
        else if (news.isFinished) finish(news);
      });
    const key = JSON.stringify(job);
    if (this.#last?.key !== key) this.#last = { key, exploration: new Promise(start) };
    return Promise.race([this.#failure, this.#last.exploration]);
  }

  async stage(request: Link, spec: StepSpec): Promise<StepSetup | undefined> {
    const { run } = await this.run(request);
    return run && Promise.race([this.#failure, run.ask((explorer) => explorer.stage(spec))]);
  }
}
