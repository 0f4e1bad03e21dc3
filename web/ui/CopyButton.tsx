import { type MouseEvent, type ReactNode, useState } from "react";

interface Props {
  /** Called on each click. */
  text(): string | Promise<string>;
  disabled?: boolean;
  className?: string;
  /** For a button that shows only an icon. */
  label?: string;
  /** Hears why there is no text. */
  onFailure?(reason: string): void;
  children: ReactNode;
}

export function CopyButton({ text, disabled, className = "control", label, onFailure, children }: Props) {
  const [status, setStatus] = useState<string>();

  async function copy({ currentTarget: button }: MouseEvent<HTMLButtonElement>) {
    // If the shorter label let it shrink from under the pointer, that would reset it at once.
    button.style.minWidth = `${button.offsetWidth}px`;
    const blob = (async () => new Blob([await text()], { type: "text/plain" }))();
    // Safari allows a write only during the click, so the clipboard is given a promise of the text.
    const write = async () => navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    const [made, written] = await Promise.allSettled([blob, write()]);
    if (made.status === "rejected") onFailure?.((made.reason as Error).message);
    else setStatus(written.status === "fulfilled" ? "Copied" : "The browser refused");
  }

  const reset = () => setStatus(undefined);
  return (
    <button
      type="button"
      className={className}
      aria-label={status ? undefined : label}
      title={label}
      disabled={disabled}
      onClick={copy}
      onBlur={reset}
      onPointerLeave={reset}
    >
      {status ?? children}
    </button>
  );
}
