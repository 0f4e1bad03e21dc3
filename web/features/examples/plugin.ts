// Runs the backend on the first example at each build, so that a first visit can step through it without the module.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Plugin } from "vite";
import type { Explorer, Frame, Layout, Plan } from "../../backend/model.ts";
import { keyOf, type RecordedListing, type Recording } from "../../backend/recording.ts";
import catalogue from "../../examples/catalogue.json" with { type: "json" };

const ID = "virtual:recording";
const WEB = join(import.meta.dirname, "../..");
const GENERATED = join(WEB, "backend/generated");
const PACKS = join(WEB, "../crates/target/packs");

export const recordFirstExample: Plugin = {
  name: "record-first-example",
  resolveId: (id) => (id === ID ? `\0${ID}` : undefined),
  async load(id) {
    if (id !== `\0${ID}`) return;
    const { name, layout } = catalogue[0] as (typeof catalogue)[number];
    const path = join(WEB, `examples/${name}.mir`);
    this.addWatchFile(path);
    const recording = await record(readFileSync(path, "utf8"), layout as Layout);
    // JSON is parsed faster than code is, but it writes null in a list for the backend's undefined.
    const json = JSON.stringify(JSON.stringify(recording));
    return `const recording = JSON.parse(${json});
      recording.run.verdicts = recording.run.verdicts.map((verdict) => verdict ?? undefined);
      export default recording;`;
  },
};

async function record(source: string, layout: Layout): Promise<Recording> {
  const backend: typeof import("../../backend/generated/lanescope.js") = await import(
    pathToFileURL(join(GENERATED, "lanescope.js")).href
  );
  backend.initSync({ module: readFileSync(join(GENERATED, "lanescope_bg.wasm")) });
  const job = { source, request: {} };
  const paste = new backend.Paste(new TextEncoder().encode(source), job.request, () => {});
  const { pack } = paste.packChoice();
  const file = (extension: string) => readFileSync(join(PACKS, `${pack}.${extension}`));
  const explorer = paste.open(new backend.Pack(file("pack"), file("models")));
  const { plan, ...overview } = explorer.overview();

  const steps = [...(plan as Plan).steps.keys()];
  // Without times, two builds of the same source are the same release.
  const outcomes = steps.map(() => ({ ...explorer.runStep(), milliseconds: 0 }));
  const verdicts = steps.map((step) => explorer.check(step));
  const frames: Frame[] = steps.map((step) => ({ step, layout: step === 0 ? "plain" : layout }));
  return {
    job,
    found: { ...overview, pack, targets: backend.targets(), switches: backend.switches() },
    run: { plan: plan as Plan, outcomes, verdicts },
    listings: Object.fromEntries(frames.map((frame) => [keyOf(frame), recordListing(explorer, frame)])),
    decisions: steps.map((step) => explorer.decisions(step)),
  };
}

function recordListing(explorer: Explorer, frame: Frame): RecordedListing {
  const window = explorer.code(frame, 0, explorer.code(frame, 0, 0).totalRows);
  const rows: RecordedListing["rows"] = {};
  for (const line of [...(window.before?.lines ?? []), ...window.after.lines]) {
    const found = line?.instruction !== undefined && explorer.locate(frame, Uint32Array.of(line.instruction));
    if (found) rows[found.instruction] = found.row;
  }
  return { window, pressure: explorer.pressure(frame), rows };
}
