import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { embedded } from "../../backend/assets";
import { usePage } from "../../state/context";
import { GITHUB_COMMENT_LIMIT } from "../../state/limits";
import { CopyButton } from "../../ui/CopyButton";
import { Dialog } from "../../ui/Dialog";
import { download } from "../../ui/download";
import { Reduce } from "../reduce/Reduce";
import { addressOf, currentLink, LINK_EXTENSION } from "./link";

const TYPING_PAUSE_MS = 200;

export function Share({ onClose }: { onClose(): void }) {
  const { state, step, isStale, exploration, show } = usePage();
  const [isOneFunction, setOneFunction] = useState(false);
  const [isReducing, setReducing] = useState(false);
  const { address, failure } = useAddress(isOneFunction);

  if (isReducing && step) return <Reduce step={step} onClose={onClose} />;
  const isTooLong = address !== undefined && address.length > GITHUB_COMMENT_LIMIT && !embedded;
  const isShown = !isStale && !exploration?.isOfLastGoodText;
  return (
    <Dialog title="Share" onClose={onClose}>
      <p>
        {embedded
          ? "This page is a file, so a link to it would open nowhere else. Save the view as a file, which any Lanescope opens."
          : "The link holds the input and all that is on screen. Nothing is uploaded."}
      </p>
      <label className="field">
        Note for the reader
        <textarea
          className="control"
          rows={3}
          value={state.note ?? ""}
          onChange={(event) => show({ note: event.target.value || undefined })}
        />
      </label>
      {!embedded && (
        <label className="field">
          Link
          <input
            type="text"
            className="control"
            readOnly
            value={address ?? ""}
            onFocus={(event) => event.target.select()}
          />
        </label>
      )}
      {state.pack && (
        <p className="notice">The link does not hold {state.pack.name}. Send that too, or export one HTML file.</p>
      )}
      {(isTooLong || failure) && (
        <p className="notice" role="alert">
          {failure
            ? `No link can be made: ${failure}.`
            : `At ${address?.length.toLocaleString("en")} characters, this link is too long for a GitHub comment, which holds ${GITHUB_COMMENT_LIMIT.toLocaleString("en")}.`}{" "}
          Share less, or attach a file.
        </p>
      )}
      <p className="buttons" aria-busy={!address && !failure}>
        {!embedded && (
          <CopyButton className="control primary" disabled={!address} text={() => address ?? ""}>
            Copy link
          </CopyButton>
        )}
        <button
          type="button"
          className="control"
          aria-pressed={isOneFunction}
          disabled={!step?.moment || !isShown}
          onClick={() => setOneFunction(!isOneFunction)}
        >
          Only this function
        </button>
        {step?.verdict?.kind === "findings" && (
          <button type="button" className="control" disabled={!isShown} onClick={() => setReducing(true)}>
            Reduce it first
          </button>
        )}
        <button
          type="button"
          className="control"
          disabled={!address}
          title="Open file reads it back"
          onClick={() => download(`view${LINK_EXTENSION}`, address ?? "")}
        >
          Save as a file
        </button>
      </p>
    </Dialog>
  );
}

/** The link to what is on screen now. It is absent from the very render in which any of that changes. */
function useAddress(isOneFunction: boolean): { address?: string; failure?: string } {
  const page = usePage();
  const { state, step, isStale } = page;
  const [ask, index] = [step?.ask, step?.moment?.step];
  const subject = useMemo(
    () => ({ state, isOneFunction, isStale, ask, index }),
    [state, isOneFunction, isStale, ask, index],
  );
  const [made, setMade] = useState<{ subject: object; address?: string; failure?: string }>();

  const make = useEffectEvent(async () => {
    const link = await currentLink(page);
    if (!isOneFunction || !step) return addressOf(link);
    return addressOf(await step.ask((explorer) => explorer.excerpt(link, step.index)));
  });
  useEffect(() => {
    if (subject.isStale) return;
    let isCurrent = true;
    const timer = setTimeout(async () => {
      const result = await make().then(
        (address) => ({ address }),
        (error: Error) => ({ failure: error.message }),
      );
      if (isCurrent) setMade({ subject, ...result });
    }, TYPING_PAUSE_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [subject]);
  return made?.subject === subject ? made : {};
}
