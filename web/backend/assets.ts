// The files that the backend is made of: fetched from beside the page, or found inside an exported one.

import wasmAddress from "./generated/lanescope_bg.wasm?url";
import workerAddress from "./worker.ts?worker&url";

const PACK_FOLDER = "../../crates/target/packs";
const packAddresses = import.meta.glob<string>("../../crates/target/packs/*.{pack,models}", {
  query: "?url",
  import: "default",
  eager: true,
});

/** A pack from a file, for a target that the page does not have. */
export interface OwnPack {
  name: string;
  bytes: Uint8Array;
}

/** What an exported page carries. Each file is a `data:` address. */
export interface Carried {
  link: string;
  files: Record<string, string>;
  ownPack?: { name: string; bytes: number[] };
}

export const CARRIED_ID = "carried";
const carried: Carried | null = JSON.parse(document.getElementById(CARRIED_ID)?.textContent ?? "null");

export const embedded: { link: string; pack?: OwnPack } | null = carried && {
  link: carried.link,
  pack: carried.ownPack && { name: carried.ownPack.name, bytes: new Uint8Array(carried.ownPack.bytes) },
};

/** The assets of a built-in target: its pack, and then its scheduling models if it has any. */
export function targetAssets(pack: string): string[] {
  const models = `${pack}.models`;
  return `${PACK_FOLDER}/${models}` in packAddresses ? [pack, models] : [pack];
}

/** `name` is "worker", "module" or one of a target's assets. */
export async function fetchAsset(name: string): Promise<Blob> {
  return (await requestAsset(name)).blob();
}

async function requestAsset(name: string): Promise<Response> {
  const path = `${PACK_FOLDER}/${name.endsWith(".models") ? name : `${name}.pack`}`;
  const served = { worker: workerAddress, module: wasmAddress }[name] ?? packAddresses[path];
  const address = carried ? carried.files[name] : served;
  if (!address) throw new Error(`this exported page does not carry the tables for ${name}`);
  const response = await fetch(address).catch(() => {
    const file = name === "module" || name === "worker" ? `the backend's ${name}` : `the pack for ${name}`;
    throw new Error(`${file} is not saved in this browser, and needs the network`);
  });
  if (!response.ok) throw new Error(`the backend's file for ${name} could not be fetched (HTTP ${response.status})`);
  return response;
}

let compiled: Promise<WebAssembly.Module> | undefined;

/** Fetched and compiled once, for every worker. */
export function backendModule(): Promise<WebAssembly.Module> {
  compiled ??= requestAsset("module")
    .then(compile)
    .catch((error) => {
      compiled = undefined;
      throw error;
    });
  return compiled;
}

/** A browser keeps the optimized code of a streamed module for the next visit. Not every host gives it its type. */
async function compile(response: Response): Promise<WebAssembly.Module> {
  if (response.headers.get("Content-Type") === "application/wasm") return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer());
}

export async function newWorker(): Promise<Worker> {
  // A page opened from a file may start only a classic worker, which is what the build makes.
  if (carried) return new Worker(URL.createObjectURL(await fetchAsset("worker")));
  return new Worker(workerAddress, { type: "module" });
}
