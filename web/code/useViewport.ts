import { type RefObject, useLayoutEffect, useState } from "react";

export interface Viewport {
  scrollTop: number;
  scrollLeft: number;
  width: number;
  height: number;
}

/** What a scrolling element shows. */
export function useViewport(scroller: RefObject<HTMLElement | null>): Viewport {
  const [viewport, setViewport] = useState({ scrollTop: 0, scrollLeft: 0, width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const measure = () => {
      const { scrollTop, scrollLeft, clientWidth: width, clientHeight: height } = element;
      setViewport({ scrollTop, scrollLeft, width, height });
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure);
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", measure);
    };
  }, [scroller]);
  return viewport;
}
