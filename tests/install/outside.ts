// Folders and commands outside the checkout, where a user would be.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll } from "vitest";

export const checkout = join(import.meta.dirname, "../..");
/** Cloning it gives the last commit, without uncommitted edits. */
export const gitAddress = pathToFileURL(checkout).href;
export const example = (name: string) => join(checkout, "web/examples", `${name}.mir`);

const scratch = mkdtempSync(join(tmpdir(), "lanescope "));
afterAll(() => rmSync(scratch, { recursive: true }));

export function emptyFolder(name: string): string {
  const folder = join(scratch, name);
  mkdirSync(folder);
  return folder;
}

/** Without what `npm test` says about the checkout. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(command|package|lifecycle|config_local_prefix)/.test(name)),
);

/** Returns the command's output, and throws with its errors if it fails. */
export function run(cwd: string, program: string, ...words: string[]): string {
  try {
    return execFileSync(program, words, { cwd, env, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });
  } catch (error) {
    const { message, stdout } = error as Error & { stdout: string };
    throw new Error(`${message}${stdout}`);
  }
}
