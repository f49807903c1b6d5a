import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Mask } from "../../src/media/mask.ts";

const SIZE = { width: 40, height: 30 };
const WHOLE = { x: 0, y: 0, ...SIZE };
const box = fc.tuple(fc.nat(39), fc.nat(29), fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 30 }));

function maskOf(boxes) {
  const mask = new Mask(SIZE);
  for (const each of boxes) mask.addShape({ box: each });
  return mask;
}

test("feathering within a mask's extent gives what feathering the whole picture does", () => {
  const agrees = (boxes, radius) => {
    const [within, whole] = [maskOf(boxes), maskOf(boxes)];
    within.feather(radius, within.extent().box);
    whole.feather(radius, WHOLE);
    expect(within.levels).toEqual(whole.levels);
  };
  fc.assert(fc.property(fc.array(box, { minLength: 1, maxLength: 3 }), fc.nat(12), agrees), { seed: 1 });
});

test("a single pixel still shows in a smaller copy", () => {
  const mask = maskOf([[39, 13, 1, 1]]);
  const small = mask.shrunkTo({ width: 4, height: 3 }, mask.extent().box);
  expect(small.extent().box).toEqual({ x: 3, y: 1, width: 1, height: 1 });
});
