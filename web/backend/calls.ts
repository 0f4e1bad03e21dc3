import type { Connection } from "./connection";

export type Call = Connection["call"];

export const never = new Promise<never>(() => {});

/** Once `signal` aborts, nothing more is sent, and no call settles. */
export function callsUntil(signal: AbortSignal, connection: Connection): Call {
  return (request) =>
    signal.aborted
      ? never
      : connection.call(request).then(
          (answer) => (signal.aborted ? never : answer),
          (error) => (signal.aborted ? never : Promise.reject(error)),
        );
}
