import { Toolbar } from "radix-ui";
import type { ReactNode } from "react";
import type { Skipped } from "../../backend/model";
import { counted } from "../../ui/Section";

/** The rest cost less, and the list of functions still has them. */
const MOST_LISTED = 200;

export interface Ranked {
  key: string;
  title: ReactNode;
  figure: string;
  detail?: ReactNode;
  /** From 0 to 1: the length of its bar. */
  share: number;
}

interface Props {
  label: string;
  entries: Ranked[];
  current: string | undefined;
  choose(key: string): void;
  children?: ReactNode;
}

/** A column of things in the order of their cost. It is one tab stop. */
export function Ranking({ label, entries, current, choose, children }: Props) {
  return (
    <div className="ranking">
      <h4>{label}</h4>
      <Toolbar.Root orientation="vertical" aria-label={label}>
        {entries.slice(0, MOST_LISTED).map(({ key, title, figure, detail, share }) => (
          <Toolbar.Button key={key} aria-current={key === current} onClick={() => choose(key)}>
            <span className="title">{title}</span> <code>{figure}</code>{" "}
            {detail && <span className="aside">{detail}</span>}
            <span className="bar" style={{ width: `${100 * share}%` }} />
          </Toolbar.Button>
        ))}
      </Toolbar.Root>
      {entries.length > MOST_LISTED && <p className="aside">And {entries.length - MOST_LISTED} more.</p>}
      {children}
    </div>
  );
}

export function LeftOut({ skipped }: { skipped: Skipped[] }) {
  if (skipped.length === 0) return null;
  return (
    <details className="aside">
      <summary>{counted(skipped.length, "function")} left out</summary>
      {skipped.slice(0, MOST_LISTED).map(({ name, reason }) => (
        <p key={name}>
          {name}: {reason}
        </p>
      ))}
    </details>
  );
}
