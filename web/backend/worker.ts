// Holds the WebAssembly module, so that no pass can freeze the page.

import { expose, proxy } from "comlink";
import init, { choosePack, Explorer, Pack, type Settings, targets } from "./generated/lanescope";

const PACK_FOLDER = "../../crates/target/packs";
const packAddresses = import.meta.glob<string>("../../crates/target/packs/*.pack", {
  query: "?url",
  import: "default",
  eager: true,
});

const ready = init();
const packs = new Map<string, Pack>();
let explorer: Explorer | undefined;

async function loadPack(name: string): Promise<Pack> {
  let pack = packs.get(name);
  if (!pack) {
    const response = await fetch(packAddresses[`${PACK_FOLDER}/${name}.pack`] as string);
    if (!response.ok) throw new Error(`the tables for ${name} could not be fetched (HTTP ${response.status})`);
    pack = new Pack(new Uint8Array(await response.arrayBuffer()));
    packs.set(name, pack);
  }
  return pack;
}

const backend = {
  async targets() {
    await ready;
    return targets();
  },

  async choosePack(source: string, settings: Settings) {
    await ready;
    return choosePack(source, settings);
  },

  /** Frees the explorer opened before. */
  async open(source: string, settings: Settings, packName: string, functionName: string | undefined) {
    const pack = await loadPack(packName);
    explorer?.free();
    explorer = new Explorer(source, settings, pack, functionName);
    return proxy(explorer);
  },
};

export type Backend = typeof backend;

expose(backend);
