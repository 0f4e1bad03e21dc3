// The Debian packages that the tests and the benchmarks use.

import { spawnSync } from "node:child_process";
import { findProgram, run } from "./shell.js";

/** A program from each package, by which to tell that it is there, however it was installed. */
const PROGRAMS = {
  chromium: "chromium",
  "chromium-driver": "chromedriver",
  "chromium-headless-shell": "chromium-headless-shell",
  "clang-22": "clang-22",
  "firefox-esr": "firefox-esr",
  "lld-22": "ld.lld-22",
  "llvm-22": "llc-22",
  "llvm-22-tools": "FileCheck-22",
  "qemu-user": "qemu-aarch64",
  time: "time",
  "webkit2gtk-driver": "WebKitWebDriver",
  xauth: "xauth",
  xvfb: "xvfb-run",
};

export function missingPackages(packages) {
  return packages.filter((name) => !findProgram(PROGRAMS[name]));
}

/** Installs whichever of `packages` are missing, if that takes no password. */
export function installPackages(packages) {
  const missing = missingPackages(packages);
  if (missing.length === 0 || !findProgram("apt-get")) return;
  const isRoot = process.getuid?.() === 0;
  if (!isRoot && spawnSync("sudo", ["-n", "true"]).status !== 0) return;

  const apt = `${isRoot ? "" : "sudo -n "}env DEBIAN_FRONTEND=noninteractive apt-get -qq`;
  run(`${apt} update`);
  run(`${apt} install --yes --no-install-recommends`, { extra: missing });
}
