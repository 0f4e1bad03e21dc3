import { expect, test } from "vitest";
import { routeArcs } from "./arcs";
import { layOutLayers } from "./layers";

test("edges that follow one another share a track, and a longer one goes round them", () => {
  expect(routeArcs([[1, 2], [2], []])).toEqual([
    { from: 0, to: 1, track: 0 },
    { from: 1, to: 2, track: 0 },
    { from: 0, to: 2, track: 1 },
  ]);
});

test("a loop on one block stands out from the edges to and from it", () => {
  expect(routeArcs([[1], [1, 2], []]).at(-1)).toEqual({ from: 1, to: 1, track: 1 });
});

test("a node follows all its inputs, and a loop does not push it further", () => {
  const cells = layOutLayers([[], [], [0, 3], [2, 1]]);
  expect(cells.map(({ layer }) => layer)).toEqual([0, 0, 1, 2]);
  expect(cells[0]?.row).not.toBe(cells[1]?.row);
});
