import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { IconButton } from "./IconButton";

interface Props {
  title: string;
  onClose(): void;
  children: ReactNode;
}

/** Modal for as long as it is rendered. */
export function Dialog({ title, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);

  // The browser's `close` event comes a frame late. Until then the closed dialog may keep the focus, and take keys.
  function close() {
    dialog.current?.close();
    onClose();
  }

  return (
    <dialog ref={dialog} aria-label={title} onCancel={close} onClose={onClose}>
      <h2>{title}</h2>
      {children}
      <span className="close">
        <IconButton icon={X} label="Close" onClick={close} />
      </span>
    </dialog>
  );
}
