import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Refusal } from "../../src/base/errors.ts";
import { identify } from "../../src/features/models/identify/index.ts";
import { bufferSource } from "../../src/media/source.ts";
import { readGguf } from "../../src/media/weights/gguf.ts";
import { readSafetensors } from "../../src/media/weights/safetensors.ts";
import { FLUX_DEV, gguf, safetensorsHeader, unetLora } from "./files.ts";

const SEEDED = { seed: 18, numRuns: 400 };

/** A file of `size` bytes that starts with these, and counts what is read of it. */
function file({ bytes, size = bytes.length }) {
  const source = {
    size,
    taken: 0,
    read(start, length) {
      source.taken += length;
      return bufferSource(bytes).read(start, length);
    },
  };
  return source;
}

const shapesIn = ({ tensors }) => Object.fromEntries(Array.from(tensors, ([name, { shape }]) => [name, shape]));
const tensorsOf = (minKeys) =>
  fc.dictionary(
    fc
      .oneof(fc.string({ unit: "grapheme", minLength: 1 }), fc.constantFrom("data_offsets", '"}', "a.b"))
      .filter((name) => !name.startsWith("__")),
    fc.array(fc.nat(5000), { maxLength: 3 }),
    { minKeys, maxKeys: minKeys + 20, noNullPrototype: true },
  );

test("both formats give back the shapes that were written", () => {
  fc.assert(
    fc.property(tensorsOf(0), (tensors) => {
      expect(shapesIn(readSafetensors(file(safetensorsHeader(tensors))))).toEqual(tensors);
      expect(shapesIn(readGguf(file({ bytes: gguf(tensors, { "tokenizer.tokens": ["a", "b"] }) })))).toEqual(tensors);
    }),
    { ...SEEDED, numRuns: 100 },
  );
});

test("a sample has the metadata and only true tensors, wherever the metadata stands", () => {
  const lora = Object.entries(unetLora(2048, 20));
  fc.assert(
    fc.property(fc.constantFrom(0, 200, lora.length), fc.string(), tensorsOf(3), (at, note, odd) => {
      const metadata = { note, nested: '{"data_offsets":[0,1]}' };
      const all = Object.fromEntries([...lora.toSpliced(at, 0, ["__metadata__", metadata]), ...Object.entries(odd)]);
      const header = readSafetensors(file(safetensorsHeader(all)), { sample: true });
      expect(header.metadata).toEqual(metadata);
      expect(all).toMatchObject(shapesIn(header));
      expect(header.tensors.size).toBeGreaterThan(80);
    }),
    { ...SEEDED, numRuns: 40 },
  );
  expect(readSafetensors(file(safetensorsHeader(unetLora(2048, 100))), { sample: true }).tensors.size).toBeLessThan(
    200,
  );
});

test("a folded GGUF tensor has its true shape", () => {
  const bytes = gguf({ conv: [45, 256] }, { "comfy.gguf.orig_shape.conv": [320, 4, 3, 3] });
  expect(readGguf(file({ bytes })).tensors.get("conv")).toEqual({ type: "Q4_K", shape: [320, 4, 3, 3] });
});

test.each([
  ["safetensors", readSafetensors, safetensorsHeader(FLUX_DEV)],
  ["sampled safetensors", (source) => readSafetensors(source, { sample: true }), safetensorsHeader(unetLora(768, 10))],
  ["GGUF", readGguf, { bytes: gguf(FLUX_DEV, { "general.architecture": "flux", words: ["a", "b"], sizes: [1, 2] }) }],
])("damaged %s is described or refused, and never a bug", (_, read, { bytes, size }) => {
  const edits = fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.constantFrom(0, 1, 9, 0x22, 0x2d, 0x39, 0x7d, 0xff)), {
    maxLength: 4,
  });
  fc.assert(
    fc.property(edits, fc.option(fc.nat(bytes.length), { freq: 2 }), (changes, cut) => {
      const copy = Buffer.from(bytes.subarray(0, cut ?? undefined));
      for (const [at, value] of changes) copy[at] = value;
      const source = file({ bytes: copy, size: cut ?? size });
      const facts = identify({ header: () => read(source), sidecars: {} });
      if (cut !== null && cut < bytes.length && changes.length === 0) expect(facts.fault).toBeString();
      expect(source.taken).toBeLessThan(30_000_000);
    }),
    SEEDED,
  );
});

test("a header that claims to be huge is refused without being read", () => {
  const huge = Buffer.from(new BigUint64Array([2n ** 32n]).buffer);
  const counts = Buffer.concat([gguf({}).subarray(0, 8), huge, huge]);
  const longKey = Buffer.concat([gguf({}, { a: "b" }).subarray(0, 24), huge]);
  for (const [read, bytes] of [
    [readSafetensors, Buffer.concat([huge, Buffer.from("{")])],
    [readGguf, counts],
    [readGguf, longKey],
  ]) {
    const source = file({ bytes, size: 2 ** 34 });
    expect(() => read(source)).toThrow(Refusal);
    expect(() => read(source)).toThrow("larger than the limit of 25 MB");
    expect(source.taken).toBeLessThan(600_000);
  }
});

test("a download that stopped, and a web page under a model's name, are told apart", () => {
  const { bytes, size } = safetensorsHeader(unetLora(2048, 100));
  expect(() => readSafetensors(file({ bytes, size: size - 1 }), { sample: true })).toThrow("cut short");
  expect(() => readSafetensors(file({ bytes: Buffer.from("<!doctype html>") }))).toThrow("not a safetensors file");
});
