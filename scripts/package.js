// npm's `prepare` step: builds what the package holds, for `npm pack` and for an installation from git or a folder.

import { realpathSync } from "node:fs";
import { root } from "./shell.js";

// npm also runs this after installing the checkout's own dependencies, which should not start a build of minutes.
const isOwnInstall =
  ["install", "ci"].includes(process.env.npm_command) &&
  process.env.npm_config_global !== "true" &&
  realpathSync(process.env.npm_config_local_prefix) === root;

if (!isOwnInstall) await import("./build.js");
