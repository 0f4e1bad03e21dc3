import type { ReactNode } from "react";
import type { CodeWindow, MarkKind, OverlayKind } from "../../backend/model";
import { CallGlyph, MARK_NAMES, MarkGlyph, OVERLAY_NAMES, OverlayGlyph, SegmentGlyph } from "./Glyphs";
import { ROOMY } from "./shape";

const SIZE = 14;
const stripe = { x: SIZE / 2, stripeWidth: ROOMY.stripeWidth };

/** Explains the shapes that `window` has, or without one all of them. */
export function Legend({ window }: { window?: CodeWindow }) {
  const panes = [window?.before, window?.after].filter((pane) => pane !== undefined);
  const stripes = panes.flatMap(({ ribbons }) => ribbons.flatMap(({ stripes }) => stripes));
  const drawn = new Set<string>(
    stripes.flatMap(({ marks, overlays }) => [...marks, ...overlays].map(({ kind }) => kind)),
  );
  const has = (kind: string) => !window || drawn.has(kind);
  return (
    <ul className="legend" aria-label="Legend">
      {(Object.keys(OVERLAY_NAMES) as OverlayKind[]).filter(has).map((kind) => (
        <Entry key={kind} name={OVERLAY_NAMES[kind]}>
          <OverlayGlyph {...stripe} kind={kind} top={1} bottom={SIZE - 1} />
        </Entry>
      ))}
      {(!window || window.after.lines.some((line) => line?.inOtherMode)) && (
        <li>
          <span className="other-mode" /> in the other streaming mode
        </li>
      )}
      <Entry name="live">
        <SegmentGlyph {...stripe} top={0} bottom={SIZE} />
      </Entry>
      {(!window || stripes.some(({ segments }) => segments.some((segment) => segment.undefined))) && (
        <Entry name="live but undefined">
          <SegmentGlyph {...stripe} top={0} bottom={SIZE} isUndefined />
        </Entry>
      )}
      {(Object.keys(MARK_NAMES) as MarkKind[]).filter(has).map((kind) => (
        <Entry key={kind} name={MARK_NAMES[kind]}>
          <MarkGlyph {...stripe} kind={kind} y={SIZE / 2} />
        </Entry>
      ))}
      {(!window || panes.some(({ calls }) => calls.length > 0)) && (
        <Entry name="a call's clobbers">
          <CallGlyph y={SIZE / 2} width={SIZE} />
        </Entry>
      )}
    </ul>
  );
}

function Entry({ name, children }: { name: string; children: ReactNode }) {
  return (
    <li>
      <svg className="lanes" width={SIZE} height={SIZE} aria-hidden="true">
        {children}
      </svg>
      {name}
    </li>
  );
}
