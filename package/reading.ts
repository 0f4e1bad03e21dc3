// From a caller's texts and options to what the module works on.

import type { Pack, Paste, Problem, Request } from "../web/backend/generated/lanescope.js";
import type { Backend } from "./backend.js";
import { InputError } from "./errors.js";
import type { Options } from "./types.js";

export function checkArguments(sources: string[], { flags = [] }: Pick<Options, "flags">) {
  if (sources.some((source) => typeof source !== "string")) throw new TypeError("the source must be a string of MIR");
  if (!Array.isArray(flags)) throw new TypeError("the flags must be an array of strings");
}

/** Reads the texts, and lends them to `action` with their pack: the caller's `own`, or else the built-in one. */
export function withPack<T>(
  backend: Backend,
  sources: string[],
  request: Request,
  own: Uint8Array | undefined,
  action: (pastes: Paste[], pack: Pack) => T,
): T {
  const read = (source: string) =>
    backend.call(({ Paste }) => new Paste(new TextEncoder().encode(source), request, () => {}));
  const pastes = sources.map(read);
  let ownPack: Pack | undefined;
  try {
    const choices = pastes.map((paste) => backend.call(() => paste.packChoice()));
    const problems = choices.flatMap(({ problems }) => problems);
    const names = [...new Set(choices.map(({ pack }) => pack))];
    ownPack = own && readPack(backend, own);
    if (!ownPack && names.includes(undefined)) throw refusal(problems);
    if (!ownPack && names.length > 1)
      throw inputError(`the two texts are for different targets, ${names.join(" and ")}`);
    const pack = ownPack ?? backend.pack(names[0] as string);
    return backend.call(() => action(pastes, pack));
  } finally {
    for (const object of ownPack ? [...pastes, ownPack] : pastes) backend.free(object);
  }
}

function readPack(backend: Backend, bytes: Uint8Array): Pack {
  try {
    return backend.call(({ Pack }) => Pack.fromUser(bytes));
  } catch (error) {
    throw inputError((error as Error).message);
  }
}

/** For a mistake that has no place in the text. */
export function inputError(message: string): InputError {
  return new InputError([{ message, place: undefined }]);
}

export function refusal(problems: Problem[]): InputError {
  return new InputError(problems.filter(({ isError }) => isError).map(({ message, place }) => ({ message, place })));
}
