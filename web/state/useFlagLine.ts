import { useEffect } from "react";
import { splitFlags } from "../backend/oneOff";
import type { Dispatch, FlagLine } from "./state";

/** Has the backend split a command line that was entered, and makes its words the flags. */
export function useFlagLine(line: FlagLine | undefined, dispatch: Dispatch, refuse: (reason: string) => void) {
  useEffect(() => {
    if (!line?.isEntered) return;
    let isCurrent = true;
    splitFlags(line.text).then(
      (flags) => isCurrent && dispatch({ type: "request", request: { [line.field]: flags }, isOwn: true }),
      ({ message }: Error) => {
        if (!isCurrent) return;
        dispatch({ type: "typeFlags", line: { ...line, isEntered: false } });
        refuse(`the flags are unchanged: ${message}`);
      },
    );
    return () => {
      isCurrent = false;
    };
  }, [line, dispatch, refuse]);
}
