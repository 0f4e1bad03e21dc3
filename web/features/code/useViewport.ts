import { type RefObject, useCallback, useLayoutEffect, useState } from "react";
import { flushSync } from "react-dom";

export interface Viewport {
  scrollTop: number;
  scrollLeft: number;
  width: number;
  height: number;
}

/** What a scrolling element shows, and the way to scroll it in the same render that makes room for that. */
export function useViewport(scroller: RefObject<HTMLElement | null>): [Viewport, (scrollTop: number) => void] {
  const [viewport, setViewport] = useState({ scrollTop: 0, scrollLeft: 0, width: 0, height: 0 });
  const [jump, setJump] = useState<{ top: number }>();

  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const measure = () => {
      const { scrollTop, scrollLeft, clientWidth: width, clientHeight: height } = element;
      const measured = { scrollTop, scrollLeft, width, height };
      setViewport((known) => (JSON.stringify(known) === JSON.stringify(measured) ? known : measured));
    };
    // React would otherwise render after this frame, which would show the new position without its rows.
    const follow = () => flushSync(measure);
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", follow);
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", follow);
    };
  }, [scroller]);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!jump || !element) return;
    element.scrollTo(jump);
    // It may not go that far.
    const { scrollTop } = element;
    if (scrollTop !== jump.top) setViewport((known) => ({ ...known, scrollTop }));
  }, [jump, scroller]);

  const jumpTo = useCallback((top: number) => {
    setViewport((known) => ({ ...known, scrollTop: top }));
    setJump({ top });
  }, []);
  return [viewport, jumpTo];
}
