// Shrinks the input while the finding remains. The backend makes a few attempts per call, so this can stop at any time.

import { useEffect, useState } from "react";
import type { ReductionView } from "../../backend/model";
import { usePage } from "../../state/context";
import { stateOf } from "../../state/state";
import type { Step } from "../../state/steps";
import { Dialog } from "../../ui/Dialog";

const SLICE_MS = 100;

export function Reduce({ step: { ask, index }, onClose }: { step: Step; onClose(): void }) {
  const { state, dispatch } = usePage();
  const [progress, setProgress] = useState<ReductionView>();
  const [isCancelled, setCancelled] = useState(false);

  useEffect(() => {
    if (isCancelled) return;
    let isWanted = true;
    async function run() {
      let news = await ask((explorer) => explorer.startReduction(index));
      while (isWanted) {
        setProgress(news);
        if (news.isDone) return;
        news = await ask((explorer) => explorer.reduce(SLICE_MS));
      }
    }
    run();
    return () => {
      isWanted = false;
    };
  }, [ask, index, isCancelled]);

  async function open() {
    const link = await ask((explorer) => explorer.reduced());
    const { pack, layout, bug, note, ownFlags } = state;
    dispatch({ type: "open", state: stateOf({ ...link, pack, layout, bug, note, ownFlags, isOwn: true }) });
    onClose();
  }

  const isRunning = !progress?.isDone && !isCancelled;
  return (
    <Dialog title="Reduce" onClose={onClose}>
      <p>Removes blocks, instructions and operands for as long as the function stays valid and the finding remains.</p>
      {isRunning && (
        <progress aria-label="Reducing" value={progress && 1 - progress.instructions / progress.original} />
      )}
      <p role="status">
        {progress?.failure ??
          (progress &&
            `${isRunning ? "So far" : isCancelled ? "Cancelled" : "Done"}: ${progress.instructions} of ${progress.original} instructions are left, after ${progress.attempts} attempts.`)}
      </p>
      <p className="buttons">
        {isRunning && (
          <button type="button" className="control" onClick={() => setCancelled(true)}>
            Cancel
          </button>
        )}
        <button
          type="button"
          className="control primary"
          disabled={isRunning || !progress || Boolean(progress.failure)}
          onClick={open}
        >
          Open the reduced case
        </button>
      </p>
    </Dialog>
  );
}
