import { type Remote, wrap } from "comlink";
import { backendModule, newWorker } from "./assets";
import type { Request } from "./model";
import type { Backend } from "./worker";

/** A new worker would take about as long to get a pack and a text ready. */
const PATIENCE_MS = 250;

/** A line to a worker of its own. */
export class Connection {
  /** The text that the worker was last given, and still has. */
  text: string | undefined;
  /** The request that it has read the text for, where that is certain. */
  request: Request | undefined;
  #current: { worker: Promise<Worker>; backend: Promise<{ remote: Remote<Backend> }> } | undefined;
  /** How to reject each call in flight. */
  #unanswered = new Set<(error: Error) => void>();

  /** Waits for the worker to finish what nobody wants any more. A pass cannot be interrupted, so a slow one ends it. */
  async waitUntilIdle(signal: AbortSignal) {
    const deadline = performance.now() + PATIENCE_MS;
    while (this.#unanswered.size > 0 && !signal.aborted) {
      if (performance.now() > deadline) this.stop();
      else await new Promise((resolve) => setTimeout(resolve));
    }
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
    this.text = undefined;
    this.request = undefined;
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
