import type { ReactNode } from "react";

interface Props {
  title: string;
  className?: string;
  /** Shown beside the title. */
  tools?: ReactNode;
  isBusy?: boolean;
  children: ReactNode;
}

/** A titled part of the page, which is a region of that name. */
export function Section({ title, className = "", tools, isBusy, children }: Props) {
  return (
    <section className={`section ${className}`} aria-label={title} aria-busy={isBusy}>
      <header>
        <h2>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

export function Hint({ children }: { children: ReactNode }) {
  return <p className="hint">{children}</p>;
}

/** A sentence of the backend's, which puts code between backticks. */
export function Prose({ text }: { text: string }) {
  return [...text.matchAll(/`([^`]+)`|[^`]+|`/g)].map(({ 0: plain, 1: code, index }) =>
    code ? <code key={index}>{code}</code> : plain,
  );
}

/** "1 step", "2 steps". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
