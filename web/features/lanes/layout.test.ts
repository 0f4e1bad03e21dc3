import { expect, test } from "vitest";
import type { Ribbon, Stripe } from "../../backend/model";
import { type GutterLayout, layOutGutter } from "./layout";
import { overlaps, ROW_HEIGHT } from "./rows";
import { COMPACT, DENSE, HEADER_HEIGHT, ROOMY, shapeOf } from "./shape";

/** A register that is defined in one row, and whose stripes are last read in consecutive rows. */
function ribbon(number: number, def: number, use: number, stripeNames = [""]): Ribbon {
  const stripe = (name: string, index: number): Stripe => ({
    name,
    lanes: "0x1",
    units: [],
    overlays: [],
    segments: [
      {
        start: { row: def, slot: "register" },
        end: { row: use + index, slot: "register" },
        undefined: false,
        notation: "",
      },
    ],
    marks: [
      { row: def, kind: "def" },
      { row: use + index, kind: "use" },
    ],
  });
  const register = `%${number}`;
  return {
    register,
    number,
    aliases: [register],
    class: "gpr",
    assignment: undefined,
    stripes: stripeNames.map(stripe),
  };
}

function screen(firstRow: number, widthLimit = 400, selected?: string) {
  return { viewport: { top: firstRow * ROW_HEIGHT, bottom: (firstRow + 30) * ROW_HEIGHT }, widthLimit, selected };
}

const range = (count: number) => [...Array(count).keys()];
const columns = ({ ribbons }: GutterLayout) => Object.fromEntries(ribbons.map(({ ribbon, x }) => [ribbon.register, x]));
const QUAD = ["sub0", "sub1", "sub2", "sub3"];

test("only registers on screen take room", () => {
  const layout = layOutGutter([ribbon(0, 0, 5), ribbon(1, 50, 60), ribbon(2, 200, 210)], screen(40));
  expect(Object.keys(columns(layout))).toEqual(["%1"]);
  expect(layout.scale).toBe(ROOMY);
});

test("a column is reused once there is room for the next register's labels", () => {
  const x = columns(layOutGutter([ribbon(0, 0, 10), ribbon(1, 11, 12, QUAD), ribbon(2, 20, 25, QUAD)], screen(0)));
  expect(x["%2"]).toBe(x["%0"]);
  expect(x["%1"]).toBeGreaterThan(x["%0"] as number);
});

test("with 80 registers live, those that the screen's code names keep their labels", () => {
  const throughout = range(80).map((number) => ribbon(number, 0, 1000));
  const local = range(6).map((index) => ribbon(100 + index, 102 + index, 110 + index, QUAD));
  const layout = layOutGutter([...throughout, ...local], screen(100, 400, "%7"));

  expect(layout.scale).toBe(COMPACT);
  expect(layout.width).toBeLessThanOrEqual(400);
  expect(layout.threads).toHaveLength(79);
  expect(layout.ribbons.map(({ shape }) => shape.stripeLabels)).toEqual([[], ...local.map(() => QUAD)]);
  expect(layout.ribbons[0]?.ribbon.register).toBe("%7");
});

test("however crowded, no register is left out and none covers another", () => {
  const ribbons = range(150).map((number) => ribbon(number, number % 23, (number % 23) + 1 + (number % 7), QUAD));
  const layout = layOutGutter(ribbons, screen(0));
  expect(layout.scale).toBe(DENSE);
  expect(layout.ribbons).toHaveLength(150);

  const boxes = layout.ribbons.map(({ x, top, bottom, shape }) => ({
    x,
    right: x + shape.width,
    top: top - shape.capHeight,
    bottom,
  }));
  const collisions = boxes.filter((a) =>
    boxes.some((b) => a !== b && overlaps(a, b) && a.x < b.right && b.x < a.right),
  );
  expect(collisions).toEqual([]);
});

test("a ribbon keeps its column when its neighbour scrolls away", () => {
  const ribbons = [ribbon(0, 0, 28), ribbon(1, 20, 60)];
  const first = layOutGutter(ribbons, screen(0));
  expect(columns(layOutGutter(ribbons, screen(30)))["%1"]).toBeLessThan(columns(first)["%1"] as number);
  expect(columns(layOutGutter(ribbons, screen(30), first))["%1"]).toBe(columns(first)["%1"]);
});

test("physical registers stand in the order of the register file", () => {
  const physical = [ribbon(0, 0, 2), ribbon(1, 10, 12), ribbon(2, 0, 25)].map((each) => ({
    ...each,
    class: undefined,
  }));
  const [first, second, third] = Object.values(columns(layOutGutter(physical, screen(0))));
  expect(first).toBeLessThan(second as number);
  expect(second).toBeLessThan(third as number);
});

test("the longest labels fit the header, and keep the end that tells them apart", () => {
  const shape = shapeOf(ribbon(123456, 0, 1, ["qsub1_then_dsub_hi", "sub_vrm1_0"]), ROOMY);
  expect(shape.stripeLabels).toEqual(["…n_dsub_hi", "sub_vrm1_0"]);
  expect(shape.capHeight).toBeLessThanOrEqual(HEADER_HEIGHT);
});
