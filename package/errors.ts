import type { Diagnostic } from "./types.js";

/** The text or the flags were refused. The message has a line for each diagnostic. */
export class InputError extends Error {
  override readonly name = "InputError";

  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(describe).join("\n"));
  }
}

function describe({ message, place }: Diagnostic): string {
  return place ? `${place.isInAfter ? "after:" : ""}${place.line}:${place.column}: ${message}` : message;
}
