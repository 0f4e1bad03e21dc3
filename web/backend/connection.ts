import { type Remote, wrap } from "comlink";
import { backendModule, newWorker } from "./assets";
import type { Backend } from "./worker";

/** A line to a worker of its own. */
export class Connection {
  #current: { worker: Promise<Worker>; backend: Promise<{ remote: Remote<Backend> }> } | undefined;
  /** How to reject each call in flight. */
  #unanswered = new Set<(error: Error) => void>();

  /** Whether the worker still owes an answer. */
  get isBusy(): boolean {
    return this.#unanswered.size > 0;
  }

  /** Starts the worker if need be. Rejects if the call throws or the worker cannot run. */
  call<T>(request: (backend: Remote<Backend>) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#current ??= this.#start();
      this.#unanswered.add(reject);
      this.#current.backend
        .then(({ remote }) => request(remote))
        .finally(() => this.#unanswered.delete(reject))
        .then(resolve, reject);
    });
  }

  /** Ends the worker, whatever it is doing. Calls in flight never settle, and the next call starts a new one. */
  stop() {
    this.#current?.worker.then((worker) => worker.terminate());
    this.#current = undefined;
    this.#unanswered.clear();
  }

  #start() {
    const worker = newWorker();
    const backend = worker.then(async (worker) => {
      worker.addEventListener("error", (event) => {
        for (const reject of this.#unanswered) reject(new Error(event.message ?? "the worker could not be loaded"));
      });
      const remote = wrap<Backend>(worker);
      await remote.start(await backendModule());
      return { remote };
    });
    return { worker, backend };
  }
}
