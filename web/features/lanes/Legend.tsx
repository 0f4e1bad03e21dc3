import type { ReactNode } from "react";
import type { CodeWindow } from "../../backend/model";
import { MARK_NAMES, MarkGlyph, OVERLAY_NAMES, OverlayGlyph, SegmentGlyph } from "./Glyphs";
import { ROOMY } from "./shape";

const SIZE = 16;
const stripe = { x: SIZE / 2, stripeWidth: ROOMY.stripeWidth };

/** What is seldom drawn is listed only while `window` has it. */
export function Legend({ window }: { window: CodeWindow | undefined }) {
  const ribbons = [...(window?.before?.ribbons ?? []), ...(window?.after.ribbons ?? [])];
  const overlays = new Set(
    ribbons.flatMap(({ stripes }) => stripes.flatMap(({ overlays }) => overlays.map(({ kind }) => kind))),
  );
  return (
    <ul className="legend" aria-label="Legend">
      <Entry name="live">
        <SegmentGlyph {...stripe} top={0} bottom={SIZE} />
      </Entry>
      <Entry name="live but undefined">
        <SegmentGlyph {...stripe} top={0} bottom={SIZE} isUndefined />
      </Entry>
      {(["def", "use", "deadDef", "earlyClobber", "leftUndefined", "undefinedUse"] as const).map((kind) => (
        <Entry key={kind} name={MARK_NAMES[kind]}>
          <MarkGlyph {...stripe} kind={kind} y={SIZE / 2} />
        </Entry>
      ))}
      {[...overlays].sort().map((kind) => (
        <Entry key={kind} name={OVERLAY_NAMES[kind]}>
          <OverlayGlyph {...stripe} kind={kind} top={1} bottom={SIZE - 1} />
        </Entry>
      ))}
      {window?.after.lines.some((line) => line?.inOtherMode) && (
        <li>
          <span className="other-mode" /> in the other streaming mode
        </li>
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
