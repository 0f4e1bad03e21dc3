import type { ReactNode } from "react";
import { MARK_NAMES, MarkGlyph, SegmentGlyph } from "./Glyphs";
import { ROOMY } from "./shape";

const SIZE = 16;
const stripe = { x: SIZE / 2, stripeWidth: ROOMY.stripeWidth };

export function Legend() {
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
