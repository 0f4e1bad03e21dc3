// Running other programs from the project's root. The scripts use Node alone, since they run before `npm ci`.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const root = join(import.meta.dirname, "..");

/** Runs a command with its output shown, and throws if it fails. The line is split at spaces; `extra` words are not. */
export function run(commandLine, { extra = [], environment = {} } = {}) {
  const [program, ...words] = [...commandLine.split(" "), ...extra];
  console.log("$", program, ...words);
  const env = { ...process.env, ...environment };
  const { status, error } = spawnSync(program, words, { cwd: root, stdio: "inherit", env });
  if (status !== 0) throw new Error(`\`${commandLine}\` failed`, { cause: error });
}

/** The full path of a program on the PATH. */
export function findProgram(name) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((directory) => join(directory, name))
    .find((path) => existsSync(path));
}

/** Whether `action` returns. If it throws, the error is shown. */
export function succeeds(action) {
  try {
    action();
    return true;
  } catch (error) {
    console.error(error.message);
    return false;
  }
}
