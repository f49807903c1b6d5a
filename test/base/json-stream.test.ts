import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { piecesOf } from "../../src/base/json-stream.ts";

async function* inChunks(text, size) {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

const parsed = async (text, size, least) =>
  (await Array.fromAsync(piecesOf(inChunks(text, size), least))).map((piece) => JSON.parse(`${Buffer.from(piece)}`));

test("the pieces hold the object's members, wherever its chunks end", async () => {
  const awkward = fc.string({ unit: fc.constantFrom(...'\\",{}[]ж') });
  const object = fc.dictionary(awkward, fc.oneof(awkward, fc.array(awkward), fc.jsonValue()));
  await fc.assert(
    fc.asyncProperty(object, fc.integer({ min: 1, max: 30 }), fc.nat(40), async (value, size, least) => {
      const text = JSON.stringify(value, undefined, size % 2);
      expect((await parsed(text, size, least)).flatMap(Object.entries)).toEqual(Object.entries(JSON.parse(text)));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("an object is cut between members, and one that breaks off does not pass for whole", async () => {
  expect(await parsed('{"a":[1,2],"b":2}', 1, 1)).toEqual([{ a: [1, 2] }, { b: 2 }]);
  await expect(parsed('{"a":[1,2],', 1, 1)).rejects.toThrow();
});
