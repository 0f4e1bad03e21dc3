// Reads the lanes back off the screen: from where the browser put them, not from the data behind them.

import type { Locator } from "@playwright/test";

export interface DrawnStripe {
  register: string;
  name: string;
  lanes: bigint;
  units: string[];
  /** `[16r,48r)`, in the numbering that llc gives the code afresh. */
  segments: string[];
}

/** The whole function must be on screen, in one pane and without old lines. */
export async function drawnStripes(code: Locator): Promise<DrawnStripe[]> {
  const { rows, stripes } = await code.evaluate((region) => {
    const extent = (element: Element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return { top, bottom };
    };
    /** The numbers in each piece of the register's paths of this class. */
    const piecesOf = (register: Element, selector: string) =>
      [...register.querySelectorAll(selector)]
        .flatMap((path) => path.getAttribute("d")?.split("M").slice(1) ?? [])
        .map((piece) => piece.match(/-?[\d.]+/g)?.map(Number) as [x: number, y: number, third: number]);

    function stripesOf(register: SVGGElement) {
      const onScreen = (x: number, y: number) =>
        new DOMPoint(x, y).matrixTransform(register.getScreenCTM() as DOMMatrix);
      return piecesOf(register, ".track").map(([left, top, width]) => {
        const { x: clientX, y: clientY } = onScreen(left + width / 2, top + 2);
        register.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY, bubbles: true }));
        const segments = piecesOf(register, ".segment")
          .filter(([x]) => left < x && x < left + width)
          .map(([x, top, bottom]) => ({ top: onScreen(x, top).y, bottom: onScreen(x, bottom).y }));
        return {
          register: register.dataset.register as string,
          tooltip: register.querySelector("title")?.textContent as string,
          segments: segments.sort((first, second) => first.top - second.top),
        };
      });
    }
    return {
      rows: [...region.querySelectorAll(".row")].map((row) => ({
        ...extent(row),
        hasSlot: row.querySelector(".slot")?.textContent !== "",
      })),
      stripes: [...region.querySelectorAll<SVGGElement>(".rows [data-register]")].flatMap(stripesOf),
    };
  });

  function slotAt(y: number): string {
    const index = rows.findIndex((row) => y < row.bottom - 1);
    const row = rows[index];
    const number = 16 * rows.slice(0, row ? index : undefined).filter((above) => above.hasSlot).length;
    if (!row) return `${number}B`;
    if (!row.hasSlot) return "a row without a slot";
    const quarters = Math.round((4 * (y - row.top)) / (row.bottom - row.top));
    return `${number}${"Berd"[quarters]}`;
  }

  return stripes.map(({ register, tooltip, segments }) => ({
    register,
    name: tooltip.match(/(.*), mask/)?.[1] as string,
    lanes: BigInt(tooltip.match(/mask (0x[0-9A-F]+)/)?.[1] as string),
    units: tooltip.match(/units (.*)/)?.[1]?.split(" ") ?? [],
    segments: segments.map(({ top, bottom }) => `[${slotAt(top)},${slotAt(bottom)})`),
  }));
}
