import { type MouseEvent, type ReactNode, useEffect, useRef, useState } from "react";

interface Props {
  title: string;
  onClose(): void;
  children: ReactNode;
}

/** Modal for as long as it is rendered. */
export function Dialog({ title, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
      <button type="button" className="control close" onClick={() => dialog.current?.close()}>
        Close
      </button>
    </dialog>
  );
}

interface CopyProps {
  /** Called on each click. */
  text(): string | Promise<string>;
  disabled?: boolean;
  /** Hears why there is no text. */
  onFailure?(reason: string): void;
  children: string;
}

export function CopyButton({ text, disabled, onFailure, children }: CopyProps) {
  const [status, setStatus] = useState<string>();

  async function copy({ currentTarget: button }: MouseEvent<HTMLButtonElement>) {
    // If the shorter label let it shrink from under the pointer, that would reset it at once.
    button.style.minWidth = `${button.offsetWidth}px`;
    let copied: string;
    try {
      copied = await text();
    } catch (error) {
      return onFailure?.((error as Error).message);
    }
    try {
      await navigator.clipboard.writeText(copied);
      setStatus("Copied");
    } catch {
      setStatus("The browser refused");
    }
  }

  const reset = () => setStatus(undefined);
  return (
    <button type="button" className="control" disabled={disabled} onClick={copy} onBlur={reset} onPointerLeave={reset}>
      {status ?? children}
    </button>
  );
}
