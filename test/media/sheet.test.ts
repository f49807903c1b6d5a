import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { contactSheet } from "../../src/media/sheet.ts";
import { isNear, pixelsOf, png } from "../support/pictures.ts";

const maxBytes = 300_000;
const square = (colour) => png(160, 160, () => colour);
const labelled = async (text) => (await contactSheet([{ image: square([0, 0, 0]), label: [text] }], { maxBytes })).data;

test("cells fill the rows in order, and one that is missing or damaged keeps its place", async () => {
  const [red, green] = [
    [200, 0, 0],
    [0, 200, 0],
  ];
  const images = [square(red), undefined, square(red).subarray(0, 60), square(green)];
  const sheet = await contactSheet(
    images.map((image) => ({ image, label: ["cfg 4"] })),
    { maxBytes, columns: 2 },
  );
  const { width, height, at } = await pixelsOf(sheet.data);
  const centres = [
    [1, 1],
    [3, 1],
    [1, 3],
    [3, 3],
  ].map(([x, y]) => at((x * width) >> 2, (y * height) >> 2));
  expect(centres.map((colour, index) => isNear(colour, [red, [34, 34, 34], [34, 34, 34], green][index]))).not.toContain(
    false,
  );
});

test("Latin and Cyrillic letters are drawn as themselves", async () => {
  const sheets = await Promise.all(["a", "b", "ж", "я"].map(labelled));
  expect(new Set(sheets.map((data) => Bun.hash(data))).size).toBe(4);
});

test("any label stays text", async () => {
  const markup = '</text><rect width="999" height="999" fill="red"/><text>';
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: "binary" }), async (text) => {
      expect(isNear((await pixelsOf(await labelled(text))).at(80, 80), [0, 0, 0])).toBe(true);
    }),
    { numRuns: 15, examples: [[markup], ["&x; \0 \ud800 ]]>"]] },
  );
});
