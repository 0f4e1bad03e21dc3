import { useEffect, useState } from "react";
import { embedded } from "../../backend/assets";
import { usePage } from "../../state/context";
import { type Progress, save } from "./save";

/** The development server has no service worker, and an exported page needs none. */
const isServedBuild = import.meta.env.PROD && !embedded;
/** Lets the first view's last files and frames go first. */
const FIRST_VIEW_PAUSE_MS = 1000;

/** For the explorer, whose first view is drawn when its first exploration ends. */
export function Offline() {
  return <Saving isDrawn={Boolean(usePage().exploration?.isFinished)} />;
}

/** Saves the page once its first view is drawn, and says whether it would open without a network. */
export function Saving({ isDrawn }: { isDrawn: boolean }) {
  const [wasDrawn, setWasDrawn] = useState(false);
  const [progress, setProgress] = useState<Progress>();
  if (isDrawn && !wasDrawn) setWasDrawn(true);

  // Plain HTTP and some private windows allow no service worker. The page then promises nothing.
  const trySaving = () => save(setProgress).catch(() => {});

  // biome-ignore lint/correctness/useExhaustiveDependencies: `trySaving` reads nothing that changes.
  useEffect(() => {
    if (!wasDrawn || !isServedBuild) return;
    const timer = setTimeout(trySaving, FIRST_VIEW_PAUSE_MS);
    const unmounted = new AbortController();
    const { signal } = unmounted;
    addEventListener("online", trySaving, { signal });
    document.addEventListener("visibilitychange", () => document.hidden || trySaving(), { signal });
    navigator.serviceWorker?.addEventListener("controllerchange", trySaving, { signal });
    return () => {
      clearTimeout(timer);
      unmounted.abort();
    };
  }, [wasDrawn]);

  return (
    <span className="offline aside" aria-live="polite">
      {progress === "saving" && "Saving for offline use…"}
      {progress === "saved" && "Works offline"}
      {progress === "failed" && <Offer news="Not saved for offline use." action="Try again" onClick={trySaving} />}
      {progress === "superseded" && (
        <Offer news="A new release is ready." action="Reload" onClick={() => location.reload()} />
      )}
    </span>
  );
}

function Offer({ news, action, onClick }: { news: string; action: string; onClick(): void }) {
  return (
    <>
      {news}{" "}
      <button type="button" className="link" onClick={onClick}>
        {action}
      </button>
    </>
  );
}
