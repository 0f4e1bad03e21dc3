import type { ReactNode } from "react";

interface Props {
  heading: string;
  isWarning?: boolean;
  onOpen?: () => void;
  children: ReactNode;
}

export function Finding({ heading, isWarning, onOpen, children }: Props) {
  return (
    <li className={isWarning ? "warning" : undefined}>
      {onOpen ? (
        <button type="button" className="heading" onClick={onOpen}>
          {heading}
          {isWarning && " (warning)"}
        </button>
      ) : (
        <span className="heading">{heading}</span>
      )}
      <p>{children}</p>
    </li>
  );
}
