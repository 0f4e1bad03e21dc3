// On a projector nobody can scroll, so the text is made to fit, and the arrows page through what still does not.

import { type RefObject, useLayoutEffect } from "react";

const FONT_SIZES = [17, 16, 15, 14, 13];

function overflows({ scrollHeight, clientHeight }: HTMLElement): boolean {
  return scrollHeight > clientHeight;
}

/** Gives the element the largest type in which it fits. If an answer is too long for that, it gives up its `.lead-in`. */
export function useFit(element: RefObject<HTMLElement | null>, isProjected: boolean, content: unknown) {
  // biome-ignore lint/correctness/useExhaustiveDependencies: each step has an element of its own.
  useLayoutEffect(() => {
    const article = element.current;
    if (!article || !isProjected) return;
    function fit(article: HTMLElement) {
      const attempts = FONT_SIZES.flatMap((size) => [false, true].map((isBrief) => ({ size, isBrief })));
      for (const { size, isBrief } of attempts) {
        article.style.fontSize = `${size}px`;
        article.classList.toggle("brief", isBrief);
        if (!overflows(article)) return;
      }
    }
    const refit = () => fit(article);
    const [resizes, changes] = [new ResizeObserver(refit), new MutationObserver(refit)];
    resizes.observe(article);
    changes.observe(article, { childList: true, subtree: true });
    refit();
    return () => {
      resizes.disconnect();
      changes.disconnect();
      article.style.fontSize = "";
      article.classList.remove("brief");
    };
  }, [element, isProjected, content]);
}

/** Less than this is a margin, and not worth a press. */
const SLACK = 12;

/** Scrolls the first pane that has more in that direction by most of its height. Returns whether there was one. */
export function turnPage(lesson: HTMLElement | null, direction: 1 | -1): boolean {
  const panes = [...(lesson?.querySelectorAll("article, .listing, .lower .scrolls") ?? [])];
  const pane = panes.find(direction > 0 ? hasMoreBelow : ({ scrollTop }) => scrollTop > SLACK);
  pane?.scrollBy({ top: direction * pane.clientHeight * 0.7 });
  return pane !== undefined;
}

function hasMoreBelow(pane: Element): boolean {
  if (pane.scrollTop + pane.clientHeight >= pane.scrollHeight - SLACK) return false;
  // A listing may end in blank space, which keeps its selection still.
  const rows = pane.querySelector(".rows");
  return !rows || rows.getBoundingClientRect().bottom > pane.getBoundingClientRect().bottom;
}
