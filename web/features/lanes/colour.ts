import type { Ribbon } from "../../backend/model";

const COLOURS = 8;

/** For `data-colour`, which sets `--register`: the colour that a register has in the lanes and in the code. */
export function colourOf({ number }: Pick<Ribbon, "number">): number {
  return number % COLOURS;
}
