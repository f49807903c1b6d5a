import { expect, test } from "bun:test";
import { isNear, join, pixelsOf, png } from "../support/pictures.ts";
import { addReporter, IMAGE_TO_IMAGE, node, saved, setup } from "./setup.ts";

const [BLACK, GREY, WHITE] = [0, 128, 255].map((level) => [level, level, level]);

async function painter() {
  const product = await setup();
  product.put(
    "room.png",
    png(60, 40, () => GREY),
  );
  const paint = (mask, overrides = {}, more = {}) =>
    product.call("workflow_run", {
      workflow_ref: "auto:inpaint",
      overrides: { image: "room.png", mask, ...overrides },
      ...more,
    });
  /** The mask that the server was last told to load, and how many of its pixels are set. */
  async function sentMask() {
    const { inputs } = Object.values(product.mock.submitted.at(-1).prompt).find(
      (each) => each.class_type === "LoadImageMask",
    );
    expect(inputs.channel).toBe("red");
    const { width, height, at } = await pixelsOf(product.mock.files.input.read(inputs.image));
    const all = Array.from({ length: width * height }, (_, index) => at(index % width, Math.floor(index / width))[0]);
    return { width, height, at: (x, y) => at(x, y)[0], count: all.filter(Boolean).length };
  }
  return { ...product, paint, sentMask };
}

test("shapes cover exactly their pixels, and the reply shows them over the picture", async () => {
  const { paint, sentMask } = await painter();
  const reply = await paint({ box: [10, 5, 20, 10] });
  const box = await sentMask();
  expect([box.width, box.height, box.count, box.at(10, 5), box.at(29, 14)]).toEqual([60, 40, 200, 255, 255]);
  expect(reply.text).toContain("The mask spans 20x10 from 10,5, 8.3% of 60x40");
  const view = await pixelsOf(reply.images.at(-1).data);
  expect(view.at(20, 10)[0] - view.at(20, 10)[1]).toBeGreaterThan(100);
  expect(isNear(view.at(50, 30), GREY)).toBe(true);

  await paint('[{"ellipse":[0,0,20,20]},{"polygon":[[30,0],[70,0],[30,40]]}]');
  const two = await sentMask();
  expect([two.at(10, 10), two.at(0, 0), two.at(59, 0), two.at(59, 39), two.at(25, 5)]).toEqual([255, 0, 255, 0, 0]);
  expect(Math.abs(two.count - (314 + 750))).toBeLessThan(25);
});

test("feather fades inside the edge, after invert", async () => {
  const { paint, sentMask } = await painter();
  await paint({ box: [0, 0, 30, 40], invert: true, feather: 4 });
  const { at, count } = await sentMask();
  expect([29, 30, 31, 33, 34, 59].map((x) => at(x, 0))).toEqual([0, 51, 102, 204, 255, 255]);
  expect(count).toBe(30 * 40);
});

test("a file's white or transparent part is the mask, scaled to the picture", async () => {
  const { paint, sentMask, put } = await painter();
  for (const [inside, outside] of [
    [WHITE, BLACK],
    [
      [9, 9, 9, 0],
      [...WHITE, 255],
    ],
    [
      [...WHITE, 255],
      [...BLACK, 255],
    ],
  ]) {
    await paint(
      put(
        "mask.png",
        png(30, 20, (x) => (x < 15 ? inside : outside)),
      ),
    );
    const { width, at } = await sentMask();
    expect([width, at(25, 30), at(35, 30)]).toEqual([60, 255, 0]);
  }
});

test("shapes lie on the picture as its EXIF rotation shows it", async () => {
  const { paint, sentMask, put } = await painter();
  const jpeg = await new Bun.Image(png(60, 40, () => GREY)).jpeg().buffer();
  const exif = Buffer.from("ffe100224578696600004d4d002a00000008000101120003000000010006000000000000", "hex");
  await paint({ box: [0, 50, 10, 10] }, { image: put("phone.jpg", join(jpeg.subarray(0, 2), exif, jpeg.subarray(2))) });
  expect(await sentMask()).toMatchObject({ width: 40, height: 60, count: 100 });
  exif[29] = 2;
  const image = put("selfie.jpg", join(jpeg.subarray(0, 2), exif, jpeg.subarray(2)));
  expect((await paint({ box: [0, 0, 9, 9] }, { image })).text).toContain("is mirrored");
});

test("a mask that is empty, misplaced or malformed is refused, and nothing is sent", async () => {
  const { paint, put, mock, uploads, call } = await painter();
  for (const [mask, cause] of [
    [
      put(
        "black.png",
        png(60, 40, () => BLACK),
      ),
      "The mask is empty",
    ],
    [{ box: [0, 0, 60, 40], invert: true }, "The mask is empty"],
    [[{ box: [0, 0, 9, 9] }, { box: [60, 0, 9, 9] }], "covers no pixel of the picture, which is 60x40"],
    [{ box: [0.1, 0.1, 0.3, 0.3] }, "covers no pixel"],
    [
      put(
        "square.png",
        png(40, 40, () => WHITE),
      ),
      "is 40x40 and the picture is 60x40",
    ],
    [{ circle: [1, 2, 3] }, '{"ellipse":'],
    [[1, 2, 3, 4], '{"box":'],
    ["absent.png", "is neither in"],
    [undefined, "Give the override mask"],
  ]) {
    expect((await paint(mask)).text).toContain(cause);
  }
  const overrides = { image: "room.png", mask: { box: [0, 0, 9, 9] } };
  expect((await call("workflow_run", { workflow_ref: IMAGE_TO_IMAGE, overrides })).text).toContain("loads no mask");
  expect([mock.submitted.length, uploads()]).toEqual([0, 0]);
});

test("a workflow that takes its mask from the picture gets a loader for it", async () => {
  const { runGraph, mock, sentMask, sent } = await painter();
  mock.files.input.write(
    "saved.png",
    png(24, 16, () => GREY),
  );
  const inputs = { destination: ["1", 0], source: ["1", 0], x: 0, y: 0, resize_source: false, mask: ["1", 1] };
  const graph = {
    1: node("LoadImage", { image: "saved.png" }),
    2: node("ImageCompositeMasked", inputs),
    3: saved("2"),
  };
  await runGraph(graph, { overrides: { mask: { box: [0, 0, 4, 4] } } });
  expect(await sentMask()).toMatchObject({ width: 24, height: 16, count: 16 });
  expect(sent(2)[0]).toMatchObject({ destination: ["1", 0], mask: ["4", 0] });
});

test("a run's text is a prompt, and other text that starts with run: stays", async () => {
  const { mock, runGraph, run } = await setup();
  await runGraph(addReporter(mock, { text: ["a harbour at dawn"] }));
  await run({ positive_prompt: "run:last", negative_prompt: "run: fast" });
  const { prompt } = mock.submitted.at(-1);
  expect([prompt[6].inputs.text, prompt[7].inputs.text]).toEqual(["a harbour at dawn", "run: fast"]);
  expect((await run({ prompt: "run:last" })).text).toContain("showed no text");
});

test("a small crop is enlarged, and a grid is drawn where its numbers say", async () => {
  const { call, put } = await setup();
  const path = put(
    "wide.png",
    png(600, 400, () => GREY),
  );
  const crop = await call("show_output", { path, crop: [0, 0, 32, 16] });
  expect(await pixelsOf(crop.images[0].data)).toMatchObject({ width: 768, height: 384 });
  const { at } = await pixelsOf((await call("show_output", { path, grid: true })).images[0].data);
  expect(at(100, 225)[0]).toBeGreaterThan(180);
  expect(isNear(at(125, 225), GREY)).toBe(true);
});
