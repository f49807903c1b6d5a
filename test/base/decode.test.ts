import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { decoderOf, decodeText } from "../../src/base/decode.ts";

const savedAs = (text) => [
  Buffer.from(text),
  Buffer.from(`\uFEFF${text}`),
  Buffer.from(`\uFEFF${text}`, "utf16le"),
  Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
];

test("text is the same in each encoding that a mark names, whole or in pieces", () => {
  const property = fc.property(fc.string({ unit: "grapheme" }), fc.integer({ min: 3, max: 20 }), (text, cut) => {
    for (const bytes of savedAs(text)) {
      expect(decodeText(bytes, "a.txt")).toBe(text);
      const decode = decoderOf("a.txt");
      expect(decode(bytes.subarray(0, cut), false) + decode(bytes.subarray(cut))).toBe(text);
    }
  });
  fc.assert(property, { seed: 1 });
});

test("bad bytes are refused, with the file and the encoding", () => {
  expect(() => decodeText(Buffer.from("café", "latin1"), "a.txt")).toThrow("a.txt is not valid UTF-8");
  expect(() => decodeText(Uint8Array.of(0xff, 0xfe, 0x41), "a.txt")).toThrow("not valid UTF-16LE");
});
