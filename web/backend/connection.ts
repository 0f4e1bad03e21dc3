import { type Remote, wrap } from "comlink";
import type { Backend } from "./worker";

/** The page's line to the worker. */
export class Connection {
  #current: { worker: Worker; backend: Remote<Backend> } | undefined;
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
      request(this.#current.backend)
        .finally(() => this.#unanswered.delete(reject))
        .then(resolve, reject);
    });
  }

  /** Ends the worker, whatever it is doing. Calls in flight never settle, and the next call starts a new one. */
  stop() {
    this.#current?.worker.terminate();
    this.#current = undefined;
    this.#unanswered.clear();
  }

  #start() {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.addEventListener("error", (event) => {
      for (const reject of this.#unanswered) reject(new Error(event.message ?? "the worker could not be loaded"));
    });
    return { worker, backend: wrap<Backend>(worker) };
  }
}
