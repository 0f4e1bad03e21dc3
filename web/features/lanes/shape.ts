// The size of one ribbon and of its cap: the labels that stand on top of it.

import type { Ribbon, Stripe } from "../../backend/model";
import { overlaps, pointY, rowSpan, type Span } from "./rows";

export interface Scale {
  stripeWidth: number;
  /** Between ribbons. */
  gap: number;
  /** Which ribbons have their stripes labelled: "uneven" ones are those whose stripes differ. */
  labels: "all" | "uneven" | "none";
  /** Whether a ribbon takes the room to have its name upright, however narrow it is. */
  keepsNameUpright: boolean;
}

export const ROOMY: Scale = { stripeWidth: 15, gap: 8, labels: "all", keepsNameUpright: true };
export const MEDIUM: Scale = { stripeWidth: 13, gap: 6, labels: "uneven", keepsNameUpright: true };
export const COMPACT: Scale = { stripeWidth: 10, gap: 2, labels: "uneven", keepsNameUpright: false };
export const DENSE: Scale = { stripeWidth: 5, gap: 2, labels: "none", keepsNameUpright: false };

/** Labels are in a 10 px monospaced font. */
export const LABEL_HEIGHT = 10;
const CHARACTER_WIDTH = 6;
const LONGEST_LABEL = 10;
export const CAP_PADDING = 3;

/** Room for the tallest cap. */
export const HEADER_HEIGHT = LONGEST_LABEL * CHARACTER_WIDTH + LABEL_HEIGHT + 4 * CAP_PADDING;

export interface Shape {
  /** Of the ribbon or its name, whichever is wider. */
  width: number;
  stripeWidth: number;
  name: string;
  isNameUpright: boolean;
  /** These are always turned on end. */
  stripeLabels: string[];
  stripeLabelsHeight: number;
  capHeight: number;
}

export function shapeOf(ribbon: Ribbon, scale: Scale): Shape {
  const name = shorten(ribbon.register);
  const nameLength = name.length * CHARACTER_WIDTH;
  // A name on end takes this much room in any case.
  const stripesWidth = Math.max(ribbon.stripes.length * scale.stripeWidth, LABEL_HEIGHT - scale.gap);
  const isLabelled = scale.labels === "all" ? ribbon.stripes.length > 1 : scale.labels === "uneven" && isUneven(ribbon);
  const stripeLabels = isLabelled ? ribbon.stripes.map((stripe) => shorten(stripe.name)) : [];
  const stripeLabelsHeight = Math.max(
    0,
    ...stripeLabels.map((label) => label.length * CHARACTER_WIDTH + 2 * CAP_PADDING),
  );
  // One label on end above another would be too tall.
  const isNameUpright = scale.keepsNameUpright || stripeLabels.length > 0 || nameLength <= stripesWidth;
  return {
    width: Math.max(stripesWidth, isNameUpright ? nameLength : 0),
    stripeWidth: stripesWidth / ribbon.stripes.length,
    name,
    isNameUpright,
    stripeLabels,
    stripeLabelsHeight,
    capHeight: stripeLabelsHeight + (isNameUpright ? LABEL_HEIGHT : nameLength) + CAP_PADDING,
  };
}

export function stripeMiddle({ width, stripeWidth }: Shape, index: number, count: number): number {
  return width / 2 + (index - (count - 1) / 2) * stripeWidth;
}

/** A ribbon is measured at several scales for each row that scrolls by. */
const unevenness = new WeakMap<Ribbon, boolean>();

function isUneven(ribbon: Ribbon): boolean {
  const look = ({ segments, marks, overlays }: Stripe) => JSON.stringify([segments, marks, overlays]);
  const isUneven = unevenness.get(ribbon) ?? (ribbon.stripes.length > 1 && new Set(ribbon.stripes.map(look)).size > 1);
  unevenness.set(ribbon, isUneven);
  return isUneven;
}

/** Keeps the end of a long label, which is where subregisters' names differ. */
function shorten(label: string): string {
  return label.length > LONGEST_LABEL ? `…${label.slice(1 - LONGEST_LABEL)}` : label;
}

export interface Presence extends Span {
  /** Live on screen, but named by no instruction there. */
  isQuiet: boolean;
}

/** The stretch that a ribbon's visible segments and marks cover, in whole rows. */
export function presenceIn(ribbon: Ribbon, viewport: Span): Presence | undefined {
  let [top, bottom, isQuiet] = [Infinity, -Infinity, true];
  function cover(span: Span): boolean {
    if (!overlaps(span, viewport)) return false;
    top = Math.min(top, span.top);
    bottom = Math.max(bottom, span.bottom);
    return true;
  }
  for (const { marks, segments, overlays } of ribbon.stripes) {
    // A call clobbers most registers, which is no reason to draw them all.
    for (const { kind, row } of marks) if (kind !== "clobbered" && cover(rowSpan(row))) isQuiet = false;
    for (const { start, end } of [...segments, ...overlays])
      cover({ top: rowSpan(start.row).top, bottom: pointY(end) });
  }
  return top === Infinity ? undefined : { top, bottom, isQuiet };
}
