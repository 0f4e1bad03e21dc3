// One explorer in a worker. Its tasks run one at a time, the user's first, and it outlives the worker.

import type { Remote } from "comlink";
import { type Call, callsUntil } from "./calls";
import type { Connection } from "./connection";
import type { Explorer } from "./model";

export type Task<T> = (explorer: Remote<Explorer>) => Promise<T>;

interface Turn {
  /** Someone is waiting for it. */
  isQuestion: boolean;
  signal?: AbortSignal;
  take(explorer: Remote<Explorer>, call: Call): Promise<void>;
  fail(error: Error): void;
}

export class Runner {
  #waiting: Turn[] = [];
  #current: Turn | undefined;
  /** What a new worker must do again to take the place of the last. */
  #changes: Task<unknown>[] = [];
  #worker: { end: AbortController; call: Call; explorer: Promise<Remote<Explorer>> } | undefined;

  /** Once `signal` aborts, nothing more is done and no task settles. */
  constructor(
    private readonly connection: Connection,
    private readonly open: (call: Call) => Promise<Remote<Explorer>>,
    private readonly signal: AbortSignal,
  ) {}

  /** Goes before all background work. If `signal` aborts before its turn, it is dropped. */
  ask<T>(task: Task<T>, signal?: AbortSignal): Promise<T> {
    return this.#enqueue(task, { isQuestion: true, signal });
  }

  inBackground<T>(task: Task<T>, signal?: AbortSignal): Promise<T> {
    return this.#enqueue(task, { isQuestion: false, signal });
  }

  /** Background work that later tasks rely on, unless `hasChanged` tells otherwise from its result. */
  change<T>(task: Task<T>, hasChanged = (_result: T) => true): Promise<T> {
    return this.#enqueue(task, { isQuestion: false }, (result) => {
      if (hasChanged(result)) this.#changes.push(task);
    });
  }

  /** A quick change that goes before every later task, so that nobody need wait for it. */
  tell(task: Task<unknown>): Promise<unknown> {
    return this.#enqueue(task, { isQuestion: true }, () => this.#changes.push(task));
  }

  /** Has a new worker do in one task what the background work so far has done in many. */
  remember(task: Task<unknown>) {
    this.#changes.push(task);
  }

  /** Drops all background work, even what has begun. It never settles. */
  interrupt() {
    this.#waiting = this.#waiting.filter(({ isQuestion }) => isQuestion);
    if (this.#current?.isQuestion !== false) return;
    this.#endWorker();
    this.#current = undefined;
    this.#proceed();
  }

  #enqueue<T>(task: Task<T>, kind: Pick<Turn, "isQuestion" | "signal">, onDone?: (result: T) => void): Promise<T> {
    return new Promise((resolve, fail) => {
      async function take(explorer: Remote<Explorer>, call: Call) {
        const result = await call(() => task(explorer));
        onDone?.(result);
        resolve(result);
      }
      this.#waiting.push({ ...kind, take, fail });
      this.#proceed();
    });
  }

  async #proceed() {
    if (this.#current || this.signal.aborted) return;
    this.#waiting = this.#waiting.filter(({ signal }) => !signal?.aborted);
    const firstQuestion = this.#waiting.findIndex(({ isQuestion }) => isQuestion);
    const [turn] = this.#waiting.splice(Math.max(0, firstQuestion), 1);
    if (!turn) return;

    this.#current = turn;
    this.#worker ??= this.#startWorker();
    const { explorer, call } = this.#worker;
    try {
      await turn.take(await explorer, call);
    } catch (error) {
      if (this.#current !== turn || this.signal.aborted) return;
      // A panic leaves the module unusable.
      this.#endWorker();
      turn.fail(error as Error);
    }
    this.#current = undefined;
    this.#proceed();
  }

  #startWorker() {
    const end = new AbortController();
    const call = callsUntil(AbortSignal.any([this.signal, end.signal]), this.connection);
    const explorer = this.open(call).then(async (explorer) => {
      for (const change of this.#changes) await call(() => change(explorer));
      return explorer;
    });
    return { end, call, explorer };
  }

  #endWorker() {
    this.#worker?.end.abort();
    this.#worker = undefined;
    this.connection.stop();
  }
}
