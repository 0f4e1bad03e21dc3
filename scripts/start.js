import { buildWasm, installNpmPackages } from "./prepare.js";
import { run } from "./shell.js";

installNpmPackages();
buildWasm();
run("npx vite", { extra: process.argv.slice(2) });
