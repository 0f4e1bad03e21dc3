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
import type { FunctionCheck } from "./survey";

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

  /** Throws if the bytes are not a whole, sound pack. */
  checkPack: (bytes: Uint8Array) => Pack.fromUser(bytes).free(),
};

export type Backend = typeof backend;

expose(backend);
