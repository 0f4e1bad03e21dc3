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
    return {
      rows: [...region.querySelectorAll(".row")].map((row) => ({
        ...extent(row),
        hasSlot: row.querySelector(".slot")?.textContent !== "",
      })),
      stripes: [...region.querySelectorAll("[data-stripe]")].map((stripe) => ({
        register: stripe.closest("[data-register]")?.getAttribute("data-register") as string,
        name: stripe.getAttribute("data-stripe") as string,
        tooltip: stripe.querySelector("title")?.textContent as string,
        segments: [...stripe.querySelectorAll(".segment")].map(extent),
      })),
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

  return stripes.map(({ register, name, tooltip, segments }) => ({
    register,
    name,
    lanes: BigInt(tooltip.match(/mask (0x[0-9A-F]+)/)?.[1] as string),
    units: tooltip.match(/units (.*)/)?.[1]?.split(" ") ?? [],
    segments: segments.map(({ top, bottom }) => `[${slotAt(top)},${slotAt(bottom)})`),
  }));
}
