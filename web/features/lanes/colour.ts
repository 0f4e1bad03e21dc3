import type { CSSProperties } from "react";
import type { Ribbon } from "../../backend/model";

const COLOURS = 8;

/** Sets `--register`, the colour that a register has in the lanes and in the code. */
export function colourOf({ number }: Pick<Ribbon, "number">): CSSProperties {
  return { "--register": `var(--register-${number % COLOURS})` } as CSSProperties;
}
