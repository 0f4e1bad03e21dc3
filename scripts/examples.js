// Compiles each web/examples/NAME.ll to the NAME.mir beside it. Needs llc-22 and llc-19.
//
// The comment that opens NAME.ll opens NAME.mir too. Its "FLAGS:" line goes to llc, and becomes a RUN line.
// Each log NAME-VERSION that logs/catalogue.json names is what llc-VERSION prints for logs/NAME.ll.

import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./shell.js";

const folder = join(root, "web", "examples");

for (const name of readdirSync(folder).filter((file) => file.endsWith(".ll"))) {
  const ir = readFileSync(join(folder, name), "utf8");
  const flags = ir.match(/^; FLAGS: (.*)/m)?.[1].split(" ") ?? [];
  const comment = ir
    .slice(0, ir.indexOf("target triple"))
    .replace(/FLAGS: (.*)/, "RUN: llc $1 -start-before=detect-dead-lanes %s")
    .replaceAll(/^;/gm, "#");
  const mir = execFileSync("llc-22", [...flags, "-stop-before=detect-dead-lanes", "-simplify-mir"], { input: ir });
  writeFileSync(join(folder, name.replace(/ll$/, "mir")), comment + mir.toString().replaceAll(/ +$/gm, ""));
}

const DUMPED =
  "livevars,phi-node-elimination,twoaddressinstruction,register-coalescer,machine-scheduler,greedy,virtregrewriter,riscv-insert-vsetvli,riscv-dead-defs";

for (const log of JSON.parse(readFileSync(join(folder, "logs", "catalogue.json"), "utf8")).flatMap(
  ({ logs }) => logs,
)) {
  const [name, version] = log.split("-");
  const input = readFileSync(join(folder, "logs", `${name}.ll`));
  const { status, stderr, error } = spawnSync(`llc-${version}`, [`-print-after=${DUMPED}`, "-filetype=null"], {
    input,
  });
  if (status !== 0) throw error ?? new Error(stderr.toString());
  writeFileSync(join(folder, "logs", `${log}.log`), stderr);
}
