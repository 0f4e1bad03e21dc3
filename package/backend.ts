// The WebAssembly module and its packs, each loaded when it is first needed.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type * as Bindings from "../web/backend/generated/lanescope.js";

const GENERATED = new URL("../web/backend/generated/", import.meta.url);
const PACKS = new URL("../crates/target/packs/", import.meta.url);

let current: Promise<Backend> | undefined;
let instances = 0;

export class Backend {
  readonly #packs = new Map<string, Promise<Bindings.Pack>>();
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
    await bindings.default({ module_or_path: await readFile(new URL("lanescope_bg.wasm", GENERATED)) });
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

  pack(name: string): Promise<Bindings.Pack> {
    const pack = this.#packs.get(name) ?? this.#readPack(name);
    this.#packs.set(name, pack);
    return pack;
  }

  async #readPack(name: string): Promise<Bindings.Pack> {
    const bytes = await readFile(new URL(`${name}.pack`, PACKS));
    const modelsFile = new URL(`${name}.models`, PACKS);
    const models = existsSync(modelsFile) ? await readFile(modelsFile) : undefined;
    return this.call(({ Pack }) => new Pack(bytes, models));
  }
}
