import { expect, test } from "vitest";
import { pack } from "./packing";

const box = (top: number, bottom: number, width: number, preferredX?: number) => ({ top, bottom, width, preferredX });

test("boxes that share no row share a column", () => {
  expect(pack([box(0, 10, 5), box(10, 20, 5), box(5, 15, 5)], 2)).toEqual([2, 2, 7]);
});

test("a box takes the first gap that is wide enough", () => {
  const walls = [box(0, 10, 5, 0), box(0, 10, 5, 8), box(0, 10, 5, 20)];
  expect(pack([...walls, box(0, 10, 6), box(0, 10, 3)], 0)).toEqual([0, 8, 20, 13, 5]);
});

test("a newcomer does not displace a box that was there before", () => {
  expect(pack([box(0, 10, 5), box(0, 10, 5, 0)], 0)).toEqual([5, 0]);
});

test("a preferred place is given up if it is taken or out of bounds", () => {
  expect(pack([box(0, 10, 5, 10), box(0, 10, 5, 12), box(20, 30, 5, 0)], 4)).toEqual([10, 4, 4]);
});
