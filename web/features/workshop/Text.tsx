// A lesson's prose. Nothing in it becomes markup but what Markdown itself makes, and it loads nothing.

import { inFull } from "./address";
import "./text.css";
import { createElement, Fragment, type ReactNode, useId, useState } from "react";
import { Prose } from "../../ui/Section";
import type { Run, Term } from "./glossary";
import type { Node } from "./markdown";

interface Props {
  nodes: Node[];
  /** The first mention of each term gets its definition. */
  findTerms?(text: string): Run[];
}

export function Text({ nodes, findTerms = (text) => [{ text }] }: Props) {
  const glossed = new Set<Term>();
  const gloss = ({ term }: Run, content: ReactNode) => {
    if (!term || glossed.has(term)) return content;
    glossed.add(term);
    return <Glossed term={term}>{content}</Glossed>;
  };
  const element = (type: string | typeof Fragment, props: object | null, children: ReactNode[]) =>
    createElement(type, props, ...children);

  function render({ type, token, children }: Node, isInLink = false): ReactNode {
    const runs = (text: string) => (isInLink ? [{ text }] : findTerms(text).filter(({ text }) => text));
    const inside = () => children.map((child) => render(child, isInLink || type === "link"));
    switch (type) {
      case "text":
        return element(
          Fragment,
          null,
          runs(token.content).map((run) => gloss(run, run.text)),
        );
      case "code_inline": {
        const [run, other] = runs(token.content);
        const code = <code>{token.content}</code>;
        return run && !other ? gloss(run, code) : code;
      }
      case "fence":
      case "code_block":
        return <pre>{token.content}</pre>;
      case "softbreak":
        return " ";
      case "link": {
        const href = String(token.attrGet("href"));
        const target = href.startsWith("#") ? { href: inFull(href) } : { href, ...NEW_TAB };
        return element("a", { className: "link", ...target }, inside());
      }
      case "heading":
        return element("h3", null, inside());
      case "ordered_list":
        return element("ol", { start: token.attrGet("start") ?? 1 }, inside());
      // An image would be a request, so its description stands in for it.
      case "image":
      case "inline":
        return element(Fragment, null, inside());
      default:
        return element(token.hidden ? Fragment : token.tag, null, inside());
    }
  }

  return element(
    "div",
    { className: "prose" },
    nodes.map((node) => render(node)),
  );
}

const NEW_TAB = { target: "_blank", rel: "noreferrer" };

function Glossed({ term, children }: { term: Term; children: ReactNode }) {
  const id = useId();
  const [isOpen, setOpen] = useState(false);
  const [open, close] = [() => setOpen(true), () => setOpen(false)];
  return (
    <span onPointerEnter={open} onPointerLeave={({ pointerType }) => pointerType === "touch" || close()}>
      {/* biome-ignore lint/a11y: a button cannot be broken across lines, and the term only takes the focus. */}
      <span
        className="term"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must reach the definition.
        tabIndex={0}
        aria-describedby={id}
        onFocus={open}
        onBlur={close}
        onKeyDown={({ key }) => key === "Escape" && close()}
      >
        {children}
      </span>
      <span id={id} role="tooltip" hidden={!isOpen}>
        <b>{term.spellings[0]}</b> <Prose text={term.definition} />
      </span>
    </span>
  );
}
