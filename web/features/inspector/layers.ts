// Lays a data-flow graph out from left to right, each node one layer after the last of its inputs.

export interface Cell {
  layer: number;
  row: number;
}

/** `inputs` has each node's by position. An input that comes later, as a PHI's may, does not count. */
export function layOutLayers(inputs: number[][]): Cell[] {
  const cells: Cell[] = [];
  const taken = new Set<string>();
  for (const sources of inputs) {
    const placed = sources.flatMap((source) => cells[source] ?? []);
    const layer = Math.max(-1, ...placed.map((cell) => cell.layer)) + 1;
    // Level with its inputs, or as little below as there is room.
    let row = Math.floor(placed.reduce((sum, cell) => sum + cell.row, 0) / Math.max(1, placed.length));
    while (taken.has(`${layer} ${row}`)) row++;
    taken.add(`${layer} ${row}`);
    cells.push({ layer, row });
  }
  return cells;
}
