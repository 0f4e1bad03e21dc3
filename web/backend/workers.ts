// The two workers of an exploration, and getting a text opened in either.

import { proxy } from "comlink";
import { fetchAsset, targetAssets } from "./assets";
import type { Call } from "./calls";
import { Connection } from "./connection";
import type { Request } from "./model";

export interface Job {
  source: string;
  request: Request;
  /** In place of the pack that the text calls for. */
  ownPack?: Uint8Array;
}

/** A call into WebAssembly cannot be interrupted, so the long way through a log gets a worker that nobody waits for. */
export class Workers {
  /** Runs and checks our passes, and answers the page's questions about them. */
  readonly viewer = new Connection();
  /** Parses and checks each dump of a log. */
  readonly judge = new Connection();
  /** Those that a worker has accepted. */
  #packs = new Map<string, Uint8Array[]>();

  stop() {
    this.viewer.stop();
    this.judge.stop();
  }

  /** Looks through the text, unless the worker has done so under these flags. `call` goes to `connection`. */
  async read(connection: Connection, call: Call, { source, request }: Job, onProgress = (_fraction: number) => {}) {
    const hasText = connection.text === source;
    // A request holds the second text of a pair, which is slow to send and to scan.
    if (hasText && connection.request === request) return call((backend) => backend.packChoice());
    connection.request = undefined;
    const known = hasText && (await call((backend) => backend.reread(request)));
    const choice =
      known ||
      (await call((backend) => {
        connection.text = source;
        return backend.read(source, request, proxy(onProgress));
      }));
    connection.request = request;
    return choice;
  }

  /** Gives the worker the text and the pack: the name of one of the page's, or the bytes of the user's own. */
  async prepare(connection: Connection, call: Call, job: Job, pack: string | Uint8Array) {
    await this.read(connection, call, job);
    if (typeof pack === "string" && !(await call((backend) => backend.hasPack(pack)))) {
      const bytesOf = async (name: string) => new Uint8Array(await (await fetchAsset(name)).arrayBuffer());
      const files = this.#packs.get(pack) ?? (await Promise.all(targetAssets(pack).map(bytesOf)));
      await call((backend) => backend.addPack(pack, files[0] as Uint8Array, files[1]));
      this.#packs.set(pack, files);
    }
  }

  async open(connection: Connection, call: Call, job: Job, pack: string | Uint8Array) {
    await this.prepare(connection, call, job, pack);
    return call((backend) => backend.open(pack));
  }
}
