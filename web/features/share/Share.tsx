import { useEffect, useEffectEvent, useState } from "react";
import { usePage } from "../../state/context";
import { CopyButton, Dialog } from "../../ui/Dialog";
import { download } from "../../ui/download";
import { LINK_EXTENSION } from "../editor/files";
import { Reduce } from "../reduce/Reduce";
import { addressOf, currentLink, GITHUB_COMMENT_LIMIT } from "./link";

const TYPING_PAUSE_MS = 200;

export function Share({ onClose }: { onClose(): void }) {
  const page = usePage();
  const { state, step, show } = page;
  const [isOneFunction, setOneFunction] = useState(false);
  const [isReducing, setReducing] = useState(false);
  const [made, setMade] = useState<{ address?: string; failure?: string }>({});

  const make = useEffectEvent(async () => {
    const link = await currentLink(page);
    const alone = isOneFunction && step && (await step.ask((explorer) => explorer.excerpt(link, step.index)));
    return addressOf(alone || link);
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: these are what the link is made of.
  useEffect(() => {
    let isCurrent = true;
    setMade({});
    const timer = setTimeout(async () => {
      const result = await make().then(
        (address) => ({ address }),
        (error: Error) => ({ failure: error.message }),
      );
      if (isCurrent) setMade(result);
    }, TYPING_PAUSE_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [state, isOneFunction, step?.ask, step?.moment?.step]);

  if (isReducing && step) return <Reduce step={step} onClose={onClose} />;
  const { address, failure } = made;
  const isTooLong = address !== undefined && address.length > GITHUB_COMMENT_LIMIT;
  return (
    <Dialog title="Share" onClose={onClose}>
      <p>The link holds the input and all that is on screen. Nothing is uploaded.</p>
      <label className="field">
        Note for the reader
        <textarea
          className="control"
          rows={3}
          value={state.note ?? ""}
          onChange={(event) => show({ note: event.target.value || undefined })}
        />
      </label>
      <label className="field">
        Link
        <input
          type="text"
          className="control"
          readOnly
          aria-busy={!address && !failure}
          value={address ?? ""}
          onFocus={(event) => event.target.select()}
        />
      </label>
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
      <p className="buttons">
        <CopyButton disabled={!address} text={() => address ?? ""}>
          Copy link
        </CopyButton>
        <button
          type="button"
          className="control"
          aria-pressed={isOneFunction}
          disabled={!step?.moment}
          onClick={() => setOneFunction(!isOneFunction)}
        >
          Only this function
        </button>
        {step?.verdict?.kind === "findings" && (
          <button type="button" className="control" onClick={() => setReducing(true)}>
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
