// The WebAssembly module and its packs, each loaded when it is first needed.
//
// Files are read synchronously, as the passes run. While V8 optimizes the module in the background, Node may not turn
// to a finished read until that is done.

import { existsSync, readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import type * as Bindings from "../web/backend/generated/lanescope.js";

const GENERATED = new URL("../web/backend/generated/", import.meta.url);
const PACKS = new URL("../crates/target/packs/", import.meta.url);

let current: Promise<Backend> | undefined;
let instances = 0;

export class Backend {
  readonly #packs = new Map<string, Bindings.Pack>();
  #crash: Error | undefined;

  private constructor(private readonly bindings: typeof Bindings) {}

  /** The same one until it crashes. */
  static get(): Promise<Backend> {
    current ??= Backend.#start();
    return current;
  }

  static async #start(): Promise<Backend> {
    // The bindings hold one instance of the module, and the query makes Node evaluate them afresh.
    const bindings: typeof Bindings = await import(new URL(`lanescope.js?${instances++}`, GENERATED).href);
    bindings.initSync({ module: compile(readFileSync(new URL("lanescope_bg.wasm", GENERATED))) });
    return new Backend(bindings);
  }

  /** Every use of the module goes through here, since a panic or a stack overflow leaves its memory in any state. */
  call<T>(action: (bindings: typeof Bindings) => T): T {
    if (this.#crash) throw new Error("this run was lost when the backend crashed", { cause: this.#crash });
    try {
      return action(this.bindings);
    } catch (error) {
      if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) {
        this.#crash = error;
        current = undefined;
      }
      throw error;
    }
  }

  /** For clean-up, which must not hide the crash that led to it. */
  free(object: { free(): void }) {
    if (!this.#crash) object.free();
  }

  pack(name: string): Bindings.Pack {
    const pack = this.#packs.get(name) ?? this.#readPack(name);
    this.#packs.set(name, pack);
    return pack;
  }

  #readPack(name: string): Bindings.Pack {
    const bytes = readFileSync(new URL(`${name}.pack`, PACKS));
    const modelsFile = new URL(`${name}.models`, PACKS);
    const models = existsSync(modelsFile) ? readFileSync(modelsFile) : undefined;
    return this.call(({ Pack }) => new Pack(bytes, models));
  }
}

/**
 * A module keeps the budget that it was compiled under: how long V8 runs a function before it optimizes it. Under Node
 * 20's, optimizing takes longer than a small input does, and the process does not exit until it is done. So the module
 * gets the budget of later releases.
 */
function compile(bytes: BufferSource): WebAssembly.Module {
  if (!process.versions.node.startsWith("20.")) return new WebAssembly.Module(bytes);
  setFlagsFromString("--wasm-tiering-budget=13000000");
  try {
    return new WebAssembly.Module(bytes);
  } finally {
    setFlagsFromString("--wasm-tiering-budget=1800000");
  }
}
