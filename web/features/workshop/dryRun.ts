// Runs a whole lesson before its first step is shown, in workers of its own. That finds each step's view and question,
// and every mistake that only a run can show.

import { useEffect, useState } from "react";
import { type Exploration, explore } from "../../backend/explore";
import type { Link, Mistake, Phrase, Staging } from "../../backend/model";
import { Workers } from "../../backend/workers";
import { parseFlags } from "../../state/flags";
import { type State, stateOf } from "../../state/state";
import type { Lesson, LessonStep } from "./lesson";

export interface DryRun {
  /** By step. One whose code cannot be run has none. */
  stagings: (Staging | undefined)[];
  /** Those of the file too, in the order of its lines. */
  mistakes: Mistake[];
  /** Why the backend itself stopped. */
  crash?: string;
}

/** What the explorer must run for a step. */
export function runOf({ program, flags, compare }: LessonStep): State {
  return stateOf({
    source: program.source,
    flags: flagsOf([program.flags, flags]),
    compare: compare && flagsOf([program.flags, flags, compare]),
  });
}

function flagsOf(lines: (Phrase | undefined)[]): string[] {
  return lines.flatMap((phrase) => parseFlags(phrase?.text ?? ""));
}

/** Nothing until it is over. */
export function useDryRun(lesson: Lesson): DryRun | undefined {
  const [done, setDone] = useState<{ lesson: Lesson; dryRun: DryRun }>();
  useEffect(() => {
    const workers = new Workers();
    runLesson(lesson, new Runs(workers))
      .catch(({ message }: Error) => ({ stagings: [], mistakes: lesson.mistakes, crash: message }))
      .then((dryRun) => setDone({ lesson, dryRun }))
      .finally(() => workers.stop());
    return () => workers.stop();
  }, [lesson]);
  return done?.lesson === lesson ? done.dryRun : undefined;
}

async function runLesson({ steps, mistakes: ofFile }: Lesson, runs: Runs): Promise<DryRun> {
  const mistakes = [...ofFile];
  const stagings: DryRun["stagings"] = [];
  const [tried, reported] = [new Set<Phrase>(), new Set<string>()];

  for (const step of steps) {
    const { source, flags: opening } = step.program;
    // The flags are added one line at a time, so that a new problem without a place is that of the last line.
    const lines = [opening, step.flags, step.compare].filter((phrase) => phrase !== undefined);
    for (const [index, phrase] of lines.entries()) {
      if (tried.has(phrase)) continue;
      tried.add(phrase);
      const { problems } = await runs.run({ source, flags: flagsOf(lines.slice(0, index + 1)) });
      for (const { message, place } of problems) {
        const identity = `${opening.line} ${place?.line} ${message}`;
        if (!reported.has(identity)) mistakes.push({ line: place ? opening.line + place.line : phrase.line, message });
        reported.add(identity);
      }
    }
    const staging = await runs.stage(step);
    stagings.push(staging);
    mistakes.push(...(staging?.mistakes ?? []));
  }
  return { stagings, mistakes: mistakes.sort((a, b) => a.line - b.line) };
}

/** Makes one run at a time. Its promises reject if the backend stops. */
class Runs {
  #last: { key: string; exploration: Promise<Exploration> } | undefined;
  #fail: (error: Error) => void = () => {};
  #failure = new Promise<never>((_, reject) => {
    this.#fail = reject;
  });

  constructor(private readonly workers: Workers) {}

  run({ source, flags, compare }: Link): Promise<Exploration> {
    const job = { source, request: { flags, compare } };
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

  async stage(step: LessonStep): Promise<Staging | undefined> {
    const { run } = await this.run(runOf(step));
    return run && Promise.race([this.#failure, run.ask((explorer) => explorer.stage(step.cue))]);
  }
}
