import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseJson, stringifyJson } from "../../src/base/json.ts";

test("any 64-bit integer survives a round trip, wherever it stands", async () => {
  await fc.assert(
    fc.property(fc.bigInt(-(2n ** 63n), 2n ** 64n - 1n), fc.constantFrom("", " ", "\r\n\t"), (integer, gap) => {
      for (const shape of ["#", "[#]", '{"a":#}', '[1.5,#,"x"]']) {
        const read = parseJson(shape.replace("#", `${gap}${integer}${gap}`));
        expect(stringifyJson(read)).toBe(shape.replace("#", `${integer}`));
      }
    }),
  );
});

test("Python's NaN and Infinity become null, but not inside text", () => {
  expect(parseJson('[NaN, -Infinity, "NaN \\" Infinity", 1e300]')).toEqual([null, null, 'NaN " Infinity', 1e300]);
});
