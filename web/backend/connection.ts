import { type Remote, wrap } from "comlink";
import type { Backend } from "./worker";

/** The page's line to the worker. */
export class Connection {
  #current: { worker: Worker; backend: Remote<Backend>; failed: Promise<never> } | undefined;
  #unanswered = new Set<unknown>();

  /** Whether the worker still owes an answer. */
  get isBusy(): boolean {
    return this.#unanswered.size > 0;
  }

  /** Starts the worker if need be. Rejects if the call throws or the worker cannot run. */
  async call<T>(request: (backend: Remote<Backend>) => Promise<T>): Promise<T> {
    this.#current ??= start();
    const answer = Promise.race([request(this.#current.backend), this.#current.failed]);
    this.#unanswered.add(answer);
    try {
      return await answer;
    } finally {
      this.#unanswered.delete(answer);
    }
  }

  /** Ends the worker, whatever it is doing. Calls in flight never settle, and the next call starts a new one. */
  stop() {
    this.#current?.worker.terminate();
    this.#current = undefined;
    this.#unanswered.clear();
  }
}

function start() {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  const failed = new Promise<never>((_, reject) => {
    worker.addEventListener("error", (event) => reject(new Error(event.message ?? "the worker could not be loaded")));
  });
  return { worker, backend: wrap<Backend>(worker), failed };
}
