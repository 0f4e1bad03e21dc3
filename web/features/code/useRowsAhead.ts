// Has the backend get the other steps ready while it is idle, so that going to one needs no wait for the worker.

import { useEffect, useMemo } from "react";
import { useStable } from "../../backend/hooks";
import type { Frame } from "../../backend/model";
import { usePage } from "../../state/context";
import { type Place, type RowsAtPlace, rowsAt } from "./place";

/** Left to the user after each move, since a listing that has been begun holds up the next question. */
const REST_MS = 60;

/** The rows at a place in a listing, if they have been fetched ahead. */
export type RowsAhead = (listing: Frame, place: Place) => RowsAtPlace | undefined;

interface Known {
  place: string;
  rows: RowsAtPlace;
}

/** `listings` are in the order of need. `place` is absent until the reader's own rows have arrived. */
export function useRowsAhead(listings: Frame[], place: Place | undefined): RowsAhead {
  const { exploration } = usePage();
  const askWhenIdle = exploration?.run?.askWhenIdle;
  // Until then, the pairing of two dumps or a replay may still change the answers.
  const isFinal = Boolean(exploration?.isFinished);
  // biome-ignore lint/correctness/useExhaustiveDependencies: another run has other rows.
  const known = useMemo(() => new Map<string, Known>(), [askWhenIdle]);
  const [wanted, here] = [useStable(listings), useStable(place)];

  useEffect(() => {
    if (!askWhenIdle || !here || wanted.length === 0) return;
    const moved = new AbortController();
    const { signal } = moved;
    const timer = setTimeout(async () => {
      const kept = wanted.slice(0, await askWhenIdle((explorer) => explorer.listingsKept(), signal));
      const keys = kept.map((listing) => JSON.stringify(listing));
      for (const key of known.keys()) if (!keys.includes(key)) known.delete(key);
      const placeKey = JSON.stringify(here);
      for (const listing of kept) {
        await askWhenIdle((explorer) => explorer.prepare(kept), signal);
        const key = JSON.stringify(listing);
        if (!isFinal || known.get(key)?.place === placeKey) continue;
        const rows = await askWhenIdle((explorer) => rowsAt(explorer, listing, here), signal);
        known.set(key, { place: placeKey, rows });
      }
    }, REST_MS);
    return () => {
      clearTimeout(timer);
      moved.abort();
    };
  }, [askWhenIdle, isFinal, known, wanted, here]);

  return (listing, place) => {
    const entry = known.get(JSON.stringify(listing));
    return entry?.place === JSON.stringify(place) ? entry.rows : undefined;
  };
}
