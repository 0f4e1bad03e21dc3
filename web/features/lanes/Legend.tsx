import { memo, type ReactNode } from "react";
import type { CodeWindow, MarkKind, OverlayKind } from "../../backend/model";
import { CallGlyph, MARK_NAMES, MarksGlyph, OVERLAY_NAMES, OverlayGlyph, SegmentsGlyph } from "./Glyphs";
import { ROOMY } from "./shape";

const SIZE = 14;
const { stripeWidth } = ROOMY;
const x = SIZE / 2;
const stretches = [{ x, top: 0, bottom: SIZE }];

/** Explains the shapes that `window` has, or without one all of them. */
export const Legend = memo(function Legend({ window }: { window?: CodeWindow }) {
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
          <OverlayGlyph {...{ kind, x, stripeWidth }} top={1} bottom={SIZE - 1} />
        </Entry>
      ))}
      {(!window || window.after.lines.some((line) => line?.inOtherMode)) && (
        <li>
          <span className="other-mode" /> in the other streaming mode
        </li>
      )}
      <Entry name="live">
        <SegmentsGlyph {...{ stretches, stripeWidth }} />
      </Entry>
      {(!window || stripes.some(({ segments }) => segments.some((segment) => segment.undefined))) && (
        <Entry name="live but undefined">
          <SegmentsGlyph {...{ stretches, stripeWidth }} isUndefined />
        </Entry>
      )}
      {(Object.keys(MARK_NAMES) as MarkKind[]).filter(has).map((kind) => (
        <Entry key={kind} name={MARK_NAMES[kind]}>
          <MarksGlyph {...{ kind, stripeWidth }} middles={[{ x, y: SIZE / 2 }]} />
        </Entry>
      ))}
      {(!window || panes.some(({ calls }) => calls.length > 0)) && (
        <Entry name="a call's clobbers">
          <CallGlyph y={SIZE / 2} width={SIZE} />
        </Entry>
      )}
    </ul>
  );
});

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
