import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { deadline, poll, pool, retry, sleep, within } from "../../src/base/async.ts";

const never = new Promise(() => {});

test("poll gives the first truthy result, or nothing when time is up, and stops when told", async () => {
  let looks = 0;
  expect(await poll(() => ++looks === 3 && "third", { everyMs: 1 })).toBe("third");
  expect(await poll(() => false, { everyMs: 60_000, timeoutMs: 5 })).toBeUndefined();
  await expect(poll(() => false, { everyMs: 60_000, signal: deadline(5) })).rejects.toThrow();
});

test("within does not mistake an endless limit for none", async () => {
  expect(await within(1, never)).toBeUndefined();
  const slow = sleep(10).then(() => "done");
  expect(await within(Infinity, slow)).toBe("done");
});

test("retry tries until it works, may not, or has no tries left", async () => {
  const few = fc.nat(3);
  await fc.assert(
    fc.asyncProperty(few, few, fc.boolean(), async (failures, retries, isPassing) => {
      let tries = 0;
      const work = async () => (++tries > failures ? "done" : Promise.reject(new Error(`try ${tries}`)));
      const result = await retry(work, { retries, pauseMs: 0, when: () => isPassing }).catch(({ message }) => message);
      const allowed = isPassing ? retries + 1 : 1;
      expect([tries, result]).toEqual(failures < allowed ? [failures + 1, "done"] : [allowed, `try ${allowed}`]);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("pool keeps the order, and fills but never passes its size", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(1), { maxLength: 8 }), fc.integer({ min: 1, max: 4 }), async (pauses, size) => {
      let [running, most] = [0, 0];
      const results = await pool(pauses, size, async (pause, index) => {
        most = Math.max(most, ++running);
        await sleep(pause);
        running--;
        return index;
      });
      expect([results, most]).toEqual([[...pauses.keys()], Math.min(size, pauses.length)]);
    }),
    { seed: 1, numRuns: 30 },
  );
});
