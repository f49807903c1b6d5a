import { expect, test } from "bun:test";
import { audioSeconds } from "../../src/media/duration.ts";
import { kindOfName, sniffMedia } from "../../src/media/kind.ts";
import { png, wav } from "../support/pictures.ts";

test("a name's kind comes from its last extension, in any case", () => {
  const names = ["a.PNG", "a.png.Mp4", "b/c.flac", "a.latent", "png", ""];
  expect(names.map(kindOfName)).toEqual(["image", "video", "audio", "other", "other", "other"]);
});

test("content is media only if it starts as media", async () => {
  expect(await sniffMedia(png(2, 2, () => [0, 0, 0]))).toEqual({
    kind: "image",
    extension: "png",
    mimeType: "image/png",
  });
  expect((await sniffMedia(wav(1))).kind).toBe("audio");
  for (const text of [
    "",
    "TOKEN=abc\n",
    "%PDF-1.7\n",
    "<svg/>",
    "BM is how these notes start",
    "GIFT list",
    "ID3 notes",
    "\ufeffhi",
  ]) {
    expect(await sniffMedia(Buffer.from(text))).toBeUndefined();
    expect(await sniffMedia(Buffer.from(`\ufeff${text} and more`, "utf16le"))).toBeUndefined();
  }
});

test("an audio file's length", async () => {
  expect(await audioSeconds(wav(2.5))).toBe(2.5);
  expect(await audioSeconds(Buffer.from("no sound"))).toBeUndefined();
});
