// Takes a text through the backend: finds its target, parses it, runs one function through the steps, and checks each.

import { callsUntil, never } from "./calls";
import { blankExploration, type Exploration, type Run } from "./exploration";
import type { Comparison, OtherFinding, Plan, Replay, TimedOutcome, VerdictView } from "./model";
import { Runner } from "./runner";
import type { Job, Workers } from "./workers";

export type * from "./exploration";
export type { Job };

/** After so many crashes the checks are given up, since each costs a new worker and a run of all the steps so far. */
const MOST_CRASHES = 4;
const TOO_MANY_CRASHES = "The backend has stopped too often to go on.";
/** A worker's memory never shrinks, so the judge of a text this long is ended, and not kept for the next edit. */
const LONG_TEXT = 256 * 1024;

/** Publishes the exploration each time it grows, and nothing after `signal` aborts. Returns the way to cancel it. */
export function explore(workers: Workers, job: Job, signal: AbortSignal, publish: (exploration: Exploration) => void) {
  let exploration = blankExploration(job);
  const cancelled = new AbortController();
  const halted = AbortSignal.any([signal, cancelled.signal]);
  const runners: Runner[] = [];

  function update(news: Partial<Exploration>) {
    exploration = { ...exploration, ...news };
    if (!signal.aborted) publish(exploration);
  }

  const run = () => exploration.run as Run;
  const grow = (news: Partial<Run>) => update({ run: { ...run(), ...news } });

  /** The runner has ended its worker, and starts another for the next task. */
  function noteCrash(error: Error, task: string, pass?: string): string {
    const cause = causeOf(error);
    const others = exploration.restarts.filter((other) => other.task !== task || other.cause !== cause);
    update({ restarts: [...others, { task, cause, pass }] });
    return `The backend stopped here: ${cause}`;
  }

  async function open() {
    await workers.viewer.waitUntilIdle(halted);
    const call = callsUntil(halted, workers.viewer);
    const choices = await call((backend) => backend.choices());
    let isReading = true;
    const onProgress = (progress: number) => isReading && !halted.aborted && update({ ...choices, progress });
    const { pack, ...found } = await workers.read(workers.viewer, call, job, onProgress);
    isReading = false;
    exploration = { ...exploration, ...choices, pack, progress: undefined };

    const tables = job.ownPack ?? pack;
    if (tables === undefined) return update({ ...found, isFinished: true });
    const viewer = new Runner(workers.viewer, (call) => workers.open(workers.viewer, call, job, tables), signal);
    const judge = new Runner(workers.judge, (call) => workers.open(workers.judge, call, job, tables), halted);
    runners.push(viewer, judge);
    const { plan, ...input } = await viewer.inBackground((explorer) => explorer.overview());
    exploration = { ...exploration, ...input };
    if (plan) await takeSteps(plan, viewer, judge);
    update({ isFinished: true });
  }

  async function takeSteps(plan: Plan, viewer: Runner, judge: Runner) {
    function leaveUnanswered(error: Error) {
      noteCrash(error, "working out what to show");
      return never;
    }
    const first = await viewer.change((explorer) => explorer.runStep());
    grow({
      plan,
      outcomes: [first],
      verdicts: [undefined],
      ask: (question, signal) => viewer.ask(question, signal).catch(leaveUnanswered),
      askWhenIdle: (question, signal) => viewer.inBackground(question, signal).catch(leaveUnanswered),
    });

    async function finishInViewer() {
      await checkOtherRun(viewer);
      return plan.steps.slice(1).some(({ origin }) => origin === "llc") ? replay(viewer) : undefined;
    }
    let replayed: Replay | undefined;
    if (isOnlyDumps(job, plan)) {
      await compare(plan, viewer);
      // The viewer parses a dump when it is shown, so a worker that nobody waits for can go through them all.
      [replayed] = await Promise.all([finishInViewer(), checkDumps(plan, viewer, judge)]);
    } else {
      await runAndCheck(plan, viewer);
      replayed = await finishInViewer();
    }
    if (replayed) growBy(replayed);
  }

  async function runAndCheck(plan: Plan, viewer: Runner) {
    for (const { name, origin } of plan.steps.slice(1)) {
      const result = await viewer
        .change((explorer) => explorer.runStep())
        .catch((error) => failed(noteCrash(error, `running ${name}`, name)));
      grow({ outcomes: [...run().outcomes, result] });
      // A log goes on after a dump that cannot be read.
      if (result.outcome.failure && (origin !== "llc" || hasCrashedIn(name))) break;
    }
    await compare(plan, viewer);
    for (const [step, { name, origin }] of [...plan.steps.entries()].slice(1, run().outcomes.length)) {
      if (origin !== "llc" && run().outcomes[step]?.outcome.failure) break;
      const verdict = hasCrashedTooOften()
        ? undecided(TOO_MANY_CRASHES)
        : await check(viewer, step).catch((error) => undecided(noteCrash(error, `checking ${name}`, name)));
      grow({ verdicts: [...run().verdicts, verdict] });
    }
  }

  async function compare(plan: Plan, viewer: Runner) {
    if (job.request.compare === undefined && !plan.comparesLogs) return;
    const comparison = await viewer
      .change((explorer) => explorer.compare())
      .catch((error) => incomparable(noteCrash(error, "making the other run")));
    grow({ comparison });
  }

  async function checkOtherRun(viewer: Runner) {
    if (!run().comparison) return;
    const otherFindings: OtherFinding[] = [];
    try {
      for (let step = 1; ; step++) {
        const findings = await viewer.inBackground((explorer) => explorer.checkOther(step));
        if (!findings) break;
        otherFindings.push(...findings);
      }
    } catch (error) {
      noteCrash(error as Error, "checking the other run");
    }
    grow({ otherFindings });
  }

  async function checkDumps(plan: Plan, viewer: Runner, judge: Runner) {
    await workers.judge.waitUntilIdle(halted);
    /** Why no more steps are checked. */
    let obstacle: string | undefined;
    for (const [step, { name }] of [...plan.steps.entries()].slice(1)) {
      const note = (error: Error) => noteCrash(error, `checking ${name}`, name);
      if (hasCrashedTooOften()) obstacle ??= TOO_MANY_CRASHES;
      const result = obstacle
        ? failed(obstacle)
        : await advance(judge, step).catch((error) => {
            obstacle = note(error);
            return failed(obstacle);
          });
      if (obstacle) {
        grow({ verdicts: [...run().verdicts, undecided(obstacle)] });
        continue;
      }
      const pairing = await judge.inBackground((explorer) => explorer.pairing(step));
      // The viewer may be in the middle of a replay, for which the judge does not wait.
      if (pairing) viewer.tell((explorer) => explorer.adoptPairing(pairing)).catch(note);
      grow({ outcomes: [...run().outcomes, result] });
      const verdict = await checkDump(viewer, judge, step).catch((error) => undecided(note(error)));
      grow({ verdicts: [...run().verdicts, verdict] });
    }
    if (job.source.length > LONG_TEXT) workers.judge.stop();
  }

  async function replay(viewer: Runner): Promise<Replay | undefined> {
    try {
      let result: Replay | undefined;
      while (!result) result = await viewer.inBackground((explorer) => explorer.replayStep());
      // Not before, or the next question after a cancellation would wait for half a replay.
      viewer.remember(async (explorer) => {
        while (!(await explorer.replayStep()));
      });
      return result;
    } catch (error) {
      noteCrash(error as Error, "replaying the log");
    }
  }

  function growBy({ steps, decisions }: Replay) {
    const outcomes = run().outcomes.map(({ outcome, ...rest }, step) => ({
      ...rest,
      outcome: { ...outcome, decisions: decisions[step] ?? 0 },
    }));
    grow({ outcomes, replayed: steps });
  }

  const hasCrashedIn = (pass: string) => exploration.restarts.some((restart) => restart.pass === pass);
  const hasCrashedTooOften = () => exploration.restarts.length >= MOST_CRASHES;

  open().catch((error: Error) => {
    if (halted.aborted) return;
    workers.stop();
    update({ crash: causeOf(error), run: undefined, progress: undefined, isFinished: true });
  });

  return function cancel() {
    if (exploration.isFinished || halted.aborted) return;
    cancelled.abort();
    for (const runner of runners) runner.interrupt();
    if (runners.length === 0) workers.viewer.stop();
    update({ run: exploration.run && { ...run(), isCancelled: true }, isCancelled: true, isFinished: true });
  };
}

/** Whether the steps are checked in the judge, so that the viewer is free for other work. */
export function isOnlyDumps(job: Job, plan: Plan): boolean {
  return job.request.compare === undefined && plan.steps.every(({ origin }) => origin === "llc");
}

function advance(judge: Runner, step: number): Promise<TimedOutcome> {
  return judge.change(async (explorer) => {
    if (step === 1) await explorer.runStep();
    return explorer.runStep();
  });
}

const hasFindings = (verdict: VerdictView | undefined) => verdict?.kind === "findings";

/** The viewer keeps the evidence of a finding, to draw it. */
function check(viewer: Runner, step: number): Promise<VerdictView | undefined> {
  return viewer.change((explorer) => explorer.check(step), hasFindings);
}

async function checkDump(viewer: Runner, judge: Runner, step: number): Promise<VerdictView | undefined> {
  const verdict = await judge.inBackground((explorer) => explorer.check(step));
  return hasFindings(verdict) ? check(viewer, step) : verdict;
}

/** A panic throws its own message, so Rust gets to a bare `unreachable` only when it cannot allocate. */
function causeOf({ message }: Error): string {
  return /^unreachable/i.test(message) ? "it ran out of memory" : message;
}

function failed(message: string): TimedOutcome {
  const failure = { message, instruction: undefined };
  return {
    outcome: {
      changes: { added: 0, removed: 0, edited: 0, moved: 0 },
      decisions: 0,
      failure,
      complaints: [],
      warnings: [],
    },
    milliseconds: 0,
  };
}

function undecided(detail: string): VerdictView {
  return { kind: "undecided", detail, findings: [], warnings: [], isRoutine: false };
}

function incomparable(failure: string): Comparison {
  return { steps: [], firstDifference: undefined, failure, problems: [] };
}
