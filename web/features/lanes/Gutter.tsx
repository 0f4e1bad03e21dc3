// The lanes beside the code. The body scrolls with the rows; the header holds the caps that have scrolled away.

import "./lanes.css";
import { type MouseEvent, memo, type ReactNode, useEffect, useMemo, useRef } from "react";
import type { Call, Ribbon } from "../../backend/model";
import { colourOf } from "./colour";
import { CallGlyph } from "./Glyphs";
import {
  type Constraints,
  type GutterLayout,
  isNamed,
  layOutGutter,
  NARROWEST_BUNDLE,
  type PlacedRibbon,
} from "./layout";
import { fullName, stripeAt, tooltipOf } from "./pointing";
import { Cap, OnEnd, Stripes } from "./Ribbon";
import { overlaps, pointY, rowSpan, type Span } from "./rows";
import { CAP_PADDING, HEADER_HEIGHT } from "./shape";

export interface Gutter extends Constraints {
  layout: GutterLayout;
  width: number;
}

/** The gutter widens by this much at a time, and does not narrow again, so that the code seldom moves. */
const WIDTH_STEP = 32;

export function useGutter(
  ribbons: Ribbon[],
  { viewport: { top, bottom }, widthLimit, selected, pinned }: Constraints,
): Gutter {
  const previous = useRef<Gutter>(undefined);
  const gutter = useMemo(() => {
    const constraints = { viewport: { top, bottom }, widthLimit, selected, pinned };
    const layout = layOutGutter(
      ribbons,
      constraints,
      previous.current?.pinned === pinned ? previous.current?.layout : undefined,
    );
    const wanted = Math.max(Math.ceil(layout.width / WIDTH_STEP) * WIDTH_STEP, previous.current?.width ?? WIDTH_STEP);
    return { ...constraints, layout, width: Math.min(wanted, widthLimit) };
  }, [ribbons, top, bottom, widthLimit, selected, pinned]);
  useEffect(() => {
    previous.current = gutter;
  }, [gutter]);
  return gutter;
}

interface Props {
  gutter: Gutter;
  /** `y` is from the top of the listing. */
  onSelect?(register: string, lane?: string, y?: number): void;
}

function isCapInHeader({ top, shape }: PlacedRibbon, viewport: Span): boolean {
  return top - shape.capHeight < viewport.top;
}

export const GutterHeader = memo(function GutterHeader({ gutter, onSelect }: Props) {
  const { ribbons, threads } = gutter.layout;
  return (
    <Canvas gutter={gutter} height={HEADER_HEIGHT} label="Registers">
      {threads.length > 0 && (
        <g className="cap bundle">
          <title>Registers that are live here, but that no instruction on screen names</title>
          <OnEnd x={NARROWEST_BUNDLE / 2} y={HEADER_HEIGHT - CAP_PADDING} text={`${threads.length} more live`} />
        </g>
      )}
      {ribbons
        .filter((placed) => isCapInHeader(placed, gutter.viewport))
        .map((placed) => (
          <Register key={placed.ribbon.register} {...placed} gutter={gutter} onSelect={onSelect}>
            <Cap placed={placed} y={HEADER_HEIGHT} />
          </Register>
        ))}
    </Canvas>
  );
});

interface BodyProps extends Props {
  /** The stretch of the listing that has rows drawn. */
  clip: Span;
  calls: Call[];
}

export const GutterBody = memo(function GutterBody({ gutter, clip, calls, onSelect }: BodyProps) {
  const { layout, viewport } = gutter;
  return (
    <Canvas gutter={gutter} height={clip.bottom - clip.top} label="Lane liveness">
      {calls
        .filter(({ row }) => overlaps(rowSpan(row), clip))
        .map(({ row, description }) => (
          <CallGlyph
            key={row}
            y={pointY({ row, slot: "register" }) - clip.top}
            width={Math.max(gutter.width, layout.width)}
            title={description}
          />
        ))}
      {layout.threads.map((ribbon, index) => (
        <Register
          key={ribbon.register}
          ribbon={ribbon}
          x={index * layout.threadWidth}
          gutter={gutter}
          onSelect={onSelect}
        >
          <path
            className="thread"
            d={threadPath(ribbon, layout.threadWidth / 2, clip)}
            strokeWidth={layout.threadWidth * 0.6}
          />
        </Register>
      ))}
      {layout.ribbons.map((placed) => (
        <Register
          key={placed.ribbon.register}
          {...placed}
          gutter={gutter}
          body={{ placed, top: clip.top }}
          onSelect={onSelect}
        >
          {isCapInHeader(placed, viewport) ? (
            <path className="leader" d={`M${placed.shape.width / 2},0 V${Math.max(placed.top - clip.top, 0)}`} />
          ) : (
            <Cap placed={placed} y={placed.top - clip.top} />
          )}
          <Stripes placed={placed} clip={clip} />
        </Register>
      ))}
    </Canvas>
  );
});

/** One line, wherever any lane is live. */
function threadPath({ stripes }: Ribbon, x: number, clip: Span): string {
  return stripes
    .flatMap((stripe) => stripe.segments)
    .map(
      ({ start, end }) =>
        `M${x},${Math.max(pointY(start) - clip.top, 0)} V${Math.min(pointY(end), clip.bottom) - clip.top}`,
    )
    .join("");
}

/** What fits at no scale is squeezed, since leaving a register out would mislead. */
function Canvas({
  gutter,
  height,
  label,
  children,
}: {
  gutter: Gutter;
  height: number;
  label: string;
  children: ReactNode;
}) {
  const viewBox = `0 0 ${Math.max(gutter.width, gutter.layout.width)} ${height}`;
  return (
    <svg
      className="lanes"
      role="img"
      aria-label={label}
      width={gutter.width}
      height={height}
      viewBox={viewBox}
      preserveAspectRatio="none"
    >
      {children}
    </svg>
  );
}

interface RegisterProps extends Props {
  ribbon: Ribbon;
  x: number;
  /** Where the stripes are drawn: the ribbon, and the place in the listing at which the canvas starts. */
  body?: { placed: PlacedRibbon; top: number };
  children: ReactNode;
}

function Register({ ribbon, x, gutter: { selected, pinned = [] }, body, onSelect, children }: RegisterProps) {
  const title = useRef<HTMLTitleElement>(null);

  function pointedAt({ currentTarget, clientX, clientY }: MouseEvent<SVGGElement>) {
    if (!body) return undefined;
    const canvas = currentTarget.ownerSVGElement as SVGSVGElement;
    const { left, top, width, height } = canvas.getBoundingClientRect();
    // The canvas may be squeezed, and the page zoomed.
    const drawn = canvas.viewBox.baseVal;
    const y = body.top + ((clientY - top) * drawn.height) / height;
    return { stripe: stripeAt(body.placed, ((clientX - left) * drawn.width) / width - x, y), y };
  }

  function select(event: MouseEvent<SVGGElement>) {
    const pointed = pointedAt(event);
    onSelect?.(ribbon.register, pointed?.stripe?.name || undefined, pointed?.y);
  }

  // The browser reads the title as soon as this event has been handled, which is before React would render.
  function describe(event: MouseEvent<SVGGElement>) {
    const pointed = pointedAt(event);
    if (pointed && title.current) title.current.textContent = tooltipOf(ribbon, pointed.stripe, pointed.y);
  }

  const isStressed = [selected, ...pinned].some((register) => isNamed(ribbon, register));
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the register's name in the code is a button that does the same.
    <g
      className={isStressed ? "register selected" : "register"}
      data-register={ribbon.register}
      data-colour={colourOf(ribbon)}
      transform={`translate(${x} 0)`}
      onClick={select}
      onPointerMove={describe}
    >
      <title ref={title}>{fullName(ribbon)}</title>
      {children}
    </g>
  );
}
