// Small jobs that get a worker of their own, since the main one may be in the middle of a pass.

import type { Remote } from "comlink";
import { Connection } from "./connection";
import type { Link } from "./model";
import type { Backend } from "./worker";

function once<T>(request: (backend: Remote<Backend>) => Promise<T>): Promise<T> {
  const connection = new Connection();
  return connection.call(request).finally(() => connection.stop());
}

export function readLink(address: string): Promise<Link> {
  return once((backend) => backend.readLink(address));
}

/** What follows the `#`. */
export function writeLink(link: Link): Promise<string> {
  return once((backend) => backend.writeLink(link));
}

/** Rejects, with the cause, unless the bytes are a sound pack. */
export function checkPack(bytes: Uint8Array): Promise<void> {
  return once((backend) => backend.checkPack(bytes));
}

/** The flags in a line of a shell, one word for each: `-name` or `-name=value`. Rejects if a quotation is left open. */
export function splitFlags(line: string): Promise<string[]> {
  return once((backend) => backend.splitFlags(line));
}

/**
 * The flags under which this release has the steps that an earlier one had. It ignored flags that are now refused, and
 * ran passes that now need a flag.
 */
export async function upgradedFlags(view: Link): Promise<Pick<Link, "flags" | "compare">> {
  const { flags, compare } = await once((backend) => backend.upgradeLink(view));
  return { flags, compare };
}
