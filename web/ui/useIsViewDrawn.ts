import { useEffect, useState } from "react";
import { isViewLate } from "./keys";

/** False from mounting until a frame has shown the view that was asked for. What is beside it can then go second. */
export function useIsViewDrawn(): boolean {
  const [isDrawn, setDrawn] = useState(false);
  useEffect(() => {
    let frame = requestAnimationFrame(function look() {
      // A state that is set here is rendered after this frame has been painted.
      if (isViewLate()) frame = requestAnimationFrame(look);
      else setDrawn(true);
    });
    return () => cancelAnimationFrame(frame);
  }, []);
  return isDrawn;
}
