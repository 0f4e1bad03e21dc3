// The widths of a pane's columns, in pixels.

export interface Metrics {
  fontSize: number;
  slotWidth: number;
  signWidth: number;
  /** The most that the lanes take. */
  gutterLimit: number;
  /** In characters, for each level. */
  indent: number;
}

/** Of the monospaced font's size. */
const CHARACTER_WIDTH = 0.6;
export const SLOT_WIDTH = 56;

export function metricsOf(paneWidth: number): Metrics {
  if (paneWidth < 620) {
    return {
      fontSize: 11,
      slotWidth: 42,
      signWidth: 22,
      gutterLimit: Math.floor(paneWidth * 0.3),
      indent: 1,
    };
  }
  return {
    fontSize: 12.5,
    slotWidth: SLOT_WIDTH,
    signWidth: 28,
    gutterLimit: Math.floor(paneWidth * 0.34),
    indent: 2,
  };
}

/** How many characters fit beside lanes of that width. */
export function columnsOf({ fontSize, slotWidth, signWidth }: Metrics, paneWidth: number, gutterWidth: number): number {
  return Math.floor((paneWidth - slotWidth - gutterWidth - signWidth) / (fontSize * CHARACTER_WIDTH));
}
