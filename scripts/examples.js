// Compiles each web/examples/NAME.ll to the NAME.mir beside it. Needs llc-22.
//
// The comment that opens NAME.ll opens NAME.mir too. Its "FLAGS:" line goes to llc, and becomes a RUN line.

import { execFileSync } from "node:child_process";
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
