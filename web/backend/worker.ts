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
  upgradeLink,
  writeLink,
} from "./generated/lanescope";
import type { FunctionCheck } from "./survey";

const packs = new Map<string, Pack>();
let paste: Paste | undefined;
let explorer: Explorer | undefined;

/** `pack` is the name of one that was added, or the bytes of the user's own. */
function withPack<T>(pack: string | Uint8Array, use: (tables: Pack) => T): T {
  if (typeof pack === "string") return use(packs.get(pack) as Pack);
  const tables = Pack.fromUser(pack);
  const result = use(tables);
  tables.free();
  return result;
}

const backend = {
  async start(module: WebAssembly.Module) {
    await init({ module_or_path: module });
  },

  readLink,
  writeLink,
  upgradeLink,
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
    if (!same) return undefined;
    paste?.free();
    paste = same;
    return paste.packChoice();
  },

  /** Of the text that was read last. */
  packChoice: () => (paste as Paste).packChoice(),

  hasPack: (name: string) => packs.has(name),

  addPack(name: string, bytes: Uint8Array, models?: Uint8Array) {
    packs.set(name, new Pack(bytes, models));
  },

  /** Opens the text that was read last, for the request that it was read for. */
  open(pack: string | Uint8Array) {
    explorer?.free();
    explorer = withPack(pack, (tables) => (paste as Paste).copy().open(tables));
    return proxy(explorer);
  },

  /** Takes the function that was opened last through its steps, as far as its first finding. */
  checkAllSteps(): FunctionCheck {
    const opened = explorer as Explorer;
    const { plan, problems } = opened.overview();
    const failure = problems.find(({ isError }) => isError)?.message;
    const check: FunctionCheck = { proved: 0, tested: 0, undecided: 0, failure };
    for (const [step, { name, origin }] of (plan?.steps ?? []).entries()) {
      if (step > 0) opened.forgetBefore(step - 1);
      const { outcome } = opened.runStep();
      // A log goes on after a dump that cannot be read, and the steps beside that are undecided.
      if (outcome.failure && origin !== "llc")
        return { ...check, failure: `${name} failed: ${outcome.failure.message}` };
      const verdict = opened.check(step);
      if (!verdict) continue;
      if (verdict.kind === "findings") {
        const sentence = verdict.findings[0]?.sentence ?? "";
        return { ...check, finding: { pass: name, culprit: verdict.detail ?? name, sentence } };
      }
      check[verdict.kind]++;
    }
    return check;
  },

  /** Of all the functions of the text that was read last. */
  rankSpills: (pack: string | Uint8Array) => withPack(pack, (tables) => (paste as Paste).rankSpills(tables)),
  compareLogs: (pack: string | Uint8Array) => withPack(pack, (tables) => (paste as Paste).compareLogs(tables)),

  /** Throws if the bytes are not a whole, sound pack. */
  checkPack: (bytes: Uint8Array) => Pack.fromUser(bytes).free(),
};

export type Backend = typeof backend;

expose(backend);
