// Installations that compile the last commit, or the checkout's crates. They take minutes each.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { testPackage } from "./npm";
import { checkout, emptyFolder, example, gitAddress, run } from "./outside";

test.for([
  { from: "a path", words: ["--path", join(checkout, "crates/cli")] },
  { from: "git", words: ["--git", gitAddress, "lanescope-cli"] },
])("cargo install from $from gives lanescope alone, with its packs", ({ from, words }) => {
  const root = emptyFolder(`cargo from ${from}`);
  run(root, "cargo", "install", "--locked", "--root", root, ...words);
  expect(readdirSync(join(root, "bin"))).toEqual(["lanescope"]);
  for (const name of ["neon", "rvv", "hvx", "amdgpu", "x86", "mve"]) {
    expect(run(root, join(root, "bin/lanescope"), example(name))).toMatch(/noVRegs: +true/);
  }
});

describe("npm install from git", () => testPackage("git", () => `git+${gitAddress}`));

describe("npm pack in a fresh clone", () =>
  testPackage("packed", () => {
    const clone = emptyFolder("clone");
    run(clone, "git", "clone", gitAddress, ".");
    return join(clone, run(clone, "npm", "pack", "--silent").trim());
  }));
