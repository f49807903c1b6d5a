// Workflows that are known by little but their names: blueprints, and the user's own.
import { expect, test } from "bun:test";
import { blueprintEntries, packEntries } from "../../src/features/library/search/published.ts";
import { Ranker } from "../../src/features/library/search/rank.ts";

const BLUEPRINTS = [
  ...["Sharpen", "Film Grain", "Image Blur", "Glow", "Brightness and Contrast", "Merge Videos"],
  ...["Image Upscale (Z-Image)", "Image Edit (LongCat)", "Image to Video (Wan 2.2)", "Video Edit (Bernini)"],
];
const own = (title, task, takes) => ({
  ...{ ref: `server:${title}`, origin: "server", title, tasks: [task] },
  ...{ models: [], about: "", takes, makes: ["image"] },
});

const ranker = new Ranker();
ranker.update([
  ...blueprintEntries(BLUEPRINTS.map((name) => ({ name }))),
  ...(await packEntries()),
  own("plain", "text to image", []),
  own("sticker maker", "text to image", []),
  own("watermark", "image to image", ["image"]),
]);

/** A close match that runs now would be listed ahead of the best. */
const closeTo = (query) => ranker.rank(query, () => true).flatMap(({ entry, close }) => (close ? entry.ref : []));

test.each([
  ["sharpen a blurry photo", "blueprint:Sharpen"],
  ["add film grain to a photo", "blueprint:Film Grain"],
  ["blur a picture", "blueprint:Image Blur"],
  ["lower the contrast on a photo", "blueprint:Brightness and Contrast"],
  ["merge two videos into one", "blueprint:Merge Videos"],
  ["watermark a photo", "server:watermark"],
  ["a sticker of a fox", "server:sticker maker"],
])("%j finds %s, and no workflow that only has the shape", (query, ref) => {
  const close = closeTo(query);
  expect(close[0]).toBe(ref);
  expect(close).not.toContain("server:plain");
});

test.each([
  "a picture of a cat",
  "a sharp photo of a glowing forest",
  "a glowing forest",
  "paint a picture",
  "craft a logo",
])("%j asks for a new picture", (query) => expect(closeTo(query)).toContain("server:plain"));
