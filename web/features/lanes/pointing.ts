// What is under the pointer in a ribbon. Its shapes share a few paths, so the element under it does not tell.

import type { Ribbon, Stripe } from "../../backend/model";
import { MARK_NAMES, markY } from "./Glyphs";
import type { PlacedRibbon } from "./layout";
import { spanOf } from "./rows";
import { stripeMiddle } from "./shape";

/** How far above or below its middle a mark is still pointed at. */
const MARK_REACH = 5;

export function fullName({ register, class: className, assignment }: Ribbon): string {
  return register + (className ? `:${className}` : "") + (assignment ? ` → ${assignment}` : "");
}

/** `x` is from the ribbon's left edge, and `y` from the top of the listing. Nothing on the cap. */
export function stripeAt({ ribbon: { stripes }, shape, top }: PlacedRibbon, x: number, y: number): Stripe | undefined {
  if (y < top) return undefined;
  return stripes[Math.round((x - stripeMiddle(shape, 0, stripes.length)) / shape.stripeWidth)];
}

export function tooltipOf(ribbon: Ribbon, stripe: Stripe | undefined, y: number): string {
  if (!stripe) return fullName(ribbon);
  const units = stripe.units.length > 0 ? `, units ${stripe.units.join(" ")}` : "";
  const marks = stripe.marks.filter(({ kind, row }) => Math.abs(markY(kind, row) - y) <= MARK_REACH);
  const segments = stripe.segments.filter((segment) => spanOf(segment).top <= y && y < spanOf(segment).bottom);
  return [
    fullName(ribbon),
    `${stripe.name || "all lanes"}, mask ${stripe.lanes}${units}`,
    ...segments.map(({ notation }) => notation),
    ...marks.map(({ kind }) => MARK_NAMES[kind]),
  ].join("\n");
}
