import { buildPackage, buildWasm, installNpmPackages } from "./prepare.js";

installNpmPackages();
buildWasm();
buildPackage();
