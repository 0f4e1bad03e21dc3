// Holds the WebAssembly module, so that no pass can freeze the page.

import { expose, proxy } from "comlink";
import init, {
  type Explorer,
  Pack,
  Paste,
  type Request,
  readLink,
  splitFlags,
  switches,
  targets,
  writeLink,
} from "./generated/lanescope";

const packs = new Map<string, Pack>();
let paste: Paste | undefined;
let explorer: Explorer | undefined;

const backend = {
  async start(module: WebAssembly.Module) {
    await init({ module_or_path: module });
  },

  readLink,
  writeLink,
  splitFlags,
  choices: () => ({ targets: targets(), switches: switches() }),

  /** Frees what was read and opened before. */
  read(source: string, request: Request, progress: (fraction: number) => void) {
    paste?.free();
    explorer?.free();
    explorer = undefined;
    paste = new Paste(new TextEncoder().encode(source), request, progress);
    return paste.packChoice();
  },

  /** As `read` of the same text, but without a scan. Nothing if the request calls for one. */
  reread(request: Request) {
    const same = paste?.forRequest(request);
    const choice = same?.packChoice();
    same?.free();
    return choice;
  },

  hasPack: (name: string) => packs.has(name),

  addPack(name: string, bytes: Uint8Array) {
    packs.set(name, new Pack(bytes));
  },

  /** Opens the text that was read last, with a pack that was added or with the bytes of the user's own. */
  open(request: Request, pack: string | Uint8Array) {
    explorer?.free();
    const tables = typeof pack === "string" ? (packs.get(pack) as Pack) : Pack.fromUser(pack);
    explorer = paste?.forRequest(request)?.open(tables) as Explorer;
    if (typeof pack !== "string") tables.free();
    return proxy(explorer);
  },

  /** Throws if the bytes are not a whole, sound pack. */
  checkPack: (bytes: Uint8Array) => Pack.fromUser(bytes).free(),
};

export type Backend = typeof backend;

expose(backend);
