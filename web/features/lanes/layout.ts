// Lays out the ribbons that are on screen, as large as the gutter allows.
//
// A real function has more live registers than fit. First the stripes narrow, and only those that differ keep their
// labels. Then the quiet registers, which no instruction on screen names, become thin threads in a bundle at the left.

import type { Ribbon, Stripe } from "../../backend/model";
import { pack } from "./packing";
import type { Span } from "./rows";
import { COMPACT, DENSE, MEDIUM, type Presence, presenceIn, ROOMY, type Scale, type Shape, shapeOf } from "./shape";

export interface PlacedRibbon extends Span {
  ribbon: Ribbon;
  x: number;
  shape: Shape;
  /** No other ribbon stands above or below it. */
  ownsColumn: boolean;
}

export interface GutterLayout {
  ribbons: PlacedRibbon[];
  /** The bundle: thread `i` is at `i * threadWidth`. */
  threads: Ribbon[];
  threadWidth: number;
  /** What the ribbons take. It is over the limit only if they do not fit at any scale. */
  width: number;
  scale: Scale;
}

export interface Constraints {
  viewport: Span;
  widthLimit: number;
  /** This register is always drawn in full. */
  selected: string | undefined;
  /** So are these, and they come first. */
  pinned?: string[];
}

const ATTEMPTS = [
  { scale: ROOMY, bundles: false },
  { scale: MEDIUM, bundles: false },
  { scale: COMPACT, bundles: false },
  { scale: COMPACT, bundles: true },
  { scale: DENSE, bundles: true },
];
const WIDEST_THREAD = 3;
/** The most of the gutter that the bundle takes. */
const BUNDLE_SHARE = 0.2;
/** Room for the bundle's label. */
export const NARROWEST_BUNDLE = 12;

interface Visible extends Presence {
  ribbon: Ribbon;
  isSelected: boolean;
  isPinned: boolean;
}

/** Ribbons keep the columns they had in `previous` where they can, through scrolling and from step to step. */
export function layOutGutter(ribbons: Ribbon[], constraints: Constraints, previous?: GutterLayout): GutterLayout {
  const { viewport, widthLimit, selected, pinned = [] } = constraints;
  const visible = ribbons.flatMap((ribbon) => {
    const presence = presenceIn(ribbon, viewport);
    const isPinned = pinned.some((register) => isNamed(ribbon, register));
    const isSelected = isPinned || isNamed(ribbon, selected) || ribbon.stripes.some(isBroken);
    return presence ? [{ ...presence, ribbon, isSelected, isPinned }] : [];
  });
  // Long ribbons go left, which leaves the short ones near their code.
  const heightOnScreen = ({ top, bottom }: Span) => Math.min(bottom, viewport.bottom) - Math.max(top, viewport.top);
  if (!isRegisterFile(visible)) visible.sort((first, second) => heightOnScreen(second) - heightOnScreen(first));
  visible.sort((first, second) => Number(second.isPinned) - Number(first.isPinned));

  const fits = (layout: GutterLayout) => layout.width <= widthLimit;
  const attempt = ATTEMPTS.find((each) => fits(arrange(visible, each, widthLimit))) ?? { scale: DENSE, bundles: true };
  const steady = arrange(visible, attempt, widthLimit, previous?.scale === attempt.scale ? previous : undefined);
  return fits(steady) ? steady : arrange(visible, attempt, widthLimit);
}

export function isNamed(ribbon: Ribbon, register: string | undefined): boolean {
  return register !== undefined && ribbon.aliases.includes(register);
}

export function isBroken({ overlays }: Stripe): boolean {
  return overlays.some(({ kind }) => kind === "broken");
}

/** Once all are physical, registers keep their order and a column each, so that a tuple's elements are neighbours. */
function isRegisterFile(visible: Visible[]): boolean {
  return visible.every(({ ribbon }) => ribbon.class === undefined || ribbon.class === "spill slot");
}

function arrange(
  visible: Visible[],
  { scale, bundles }: { scale: Scale; bundles: boolean },
  widthLimit: number,
  previous?: GutterLayout,
): GutterLayout {
  const isThread = ({ isQuiet, isSelected }: Visible) => bundles && isQuiet && !isSelected;
  const threads = visible.filter(isThread).map(({ ribbon }) => ribbon);
  const threadWidth = Math.min(WIDEST_THREAD, (widthLimit * BUNDLE_SHARE) / threads.length);
  // Rounded up, so that a thread more or less seldom moves the ribbons.
  const bundleWidth = Math.ceil((threads.length * threadWidth) / NARROWEST_BUNDLE) * NARROWEST_BUNDLE;

  const previousX = new Map(previous?.ribbons.map(({ ribbon, x }) => [ribbon.register, x]));
  const keepsOrder = isRegisterFile(visible);
  const shaped = visible
    .filter((each) => !isThread(each))
    .map(({ ribbon, top, bottom, isSelected }) => {
      const shape = shapeOf(ribbon, isSelected ? { ...(scale === DENSE ? COMPACT : scale), labels: "all" } : scale);
      return { ribbon, top, bottom, shape, ownsColumn: keepsOrder && ribbon.class === undefined };
    });
  const boxes = shaped.map(({ ribbon, top, bottom, shape, ownsColumn }) => {
    const width = shape.width + scale.gap;
    if (ownsColumn) return { width, top: -Infinity, bottom: Infinity };
    return { width, top: top - shape.capHeight, bottom, preferredX: previousX.get(ribbon.register) };
  });
  const xs = pack(boxes, bundleWidth + scale.gap);
  const ribbons = shaped.map((each, index) => ({ ...each, x: xs[index] as number }));
  const width = Math.max(bundleWidth, ...ribbons.map(({ x, shape }) => x + shape.width + scale.gap));
  return { ribbons, threads, threadWidth, width, scale };
}
