import type { Counts } from "../../backend/model";
import { counted } from "../../ui/Section";

export function costText(cost: number): string {
  return cost.toLocaleString("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 });
}

/** "2 stores, 1 reload". */
export function countsText({ stores, reloads, copies, recomputations }: Counts): string {
  const parts = [
    stores > 0 && counted(stores, "store"),
    reloads > 0 && counted(reloads, "reload"),
    recomputations > 0 && counted(recomputations, "recomputation"),
    copies > 0 && (copies === 1 ? "1 copy" : `${copies} copies`),
  ];
  return parts.filter(Boolean).join(", ") || "no spill code or copies";
}
