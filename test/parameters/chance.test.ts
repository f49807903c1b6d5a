// What is left to chance or to a counter: `{a|b}` choices and seeds.
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { sharedDraws } from "../../src/workflow/draws.ts";
import { prepare } from "../../src/workflow/parameters/index.ts";
import { setup } from "../runs/setup.ts";
import { catalogue, graphOf, nodeOf, plain } from "../workflow/edit/fixtures.ts";

function withTexts(positive, negative = "") {
  const document = plain();
  for (const [id, text] of [
    [6, positive],
    [7, negative],
  ]) {
    Object.assign(nodeOf(document, id), { widgets_values: [text], widgets_values_named: { text } });
  }
  return document;
}

const sampler = (id, seed, control) => [id, "KSampler", [seed, control, 20, 8, "euler", "normal", 1]];
const seeded = (...samplers) =>
  graphOf(...samplers, ...samplers.map(([id]) => [id + 10, "Sink", [], { images: [id] }]));
const run = (document, options) => prepare(document, catalogue, { overrides: {}, seeds: "fresh", ...options });

test("every combination of choices can come up, and all the runs of a sweep get the same one", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(2), { minLength: 2, maxLength: 8 }), fc.nat(), async (picks, cut) => {
      const split = cut % picks.length;
      const choices = (count) => "{0|1|2}".repeat(count);
      const document = withTexts(choices(split), choices(picks.length - split));
      const draws = picks.map((pick) => pick / 3 + 0.1);
      const random = sharedDraws(() => draws.shift() ?? 0);
      for (const overrides of [{ steps: 4 }, { width: 64, cfg: 2 }]) {
        const { prompt } = await run(document, { overrides, random });
        expect(prompt[6].inputs.text + prompt[7].inputs.text).toBe(picks.join(""));
      }
    }),
    { numRuns: 30 },
  );
});

test.each(["the workflow", "an override"])("a sweep sends independent choices from %s", async (place) => {
  const { call, mock, put } = await setup({ mock: { faults: { hold: true } } });
  // All 64 come out alike once in 2^63 sweeps.
  const text = "{a|b}".repeat(64);
  const workflow_ref = put("w.json", withTexts(place === "the workflow" ? text : ""));
  const overrides = place === "an override" ? { positive_prompt: text } : {};
  await call("workflow_run", { workflow_ref, overrides, sweep: { steps: [1, 2] }, await: false });
  const [first, second] = mock.submitted.map(({ prompt }) => prompt[6].inputs.text);
  expect(new Set(first)).toEqual(new Set("ab"));
  expect(second).toBe(first);
});

test("two samplers on randomize each get a seed of their own, which a sweep keeps", async () => {
  const document = seeded(sampler(1, 0, "randomize"), sampler(2, 0, "randomize"));
  const draws = [0.25, 0.5];
  const random = sharedDraws(() => draws.shift());
  for (const _ of [1, 2]) {
    const { seeds } = await run(document, { random });
    expect(seeds.map(({ value }) => value)).toEqual([2 ** 48, 2 ** 49]);
  }
});

/** The seed that each run sends, when each is given the counters of the one before, as stored. */
async function seedsSent(...runs) {
  const sent = [];
  let counters = {};
  for (const [document, options] of runs) {
    const prepared = await run(document, { counters, ...options });
    counters = JSON.parse(JSON.stringify(prepared.counters));
    sent.push(prepared.prompt[1].inputs.seed);
  }
  return sent;
}

test.each([
  ["increment", 7, [7, 8, 9]],
  ["decrement", 1, [1, 0, 0]],
  ["fixed", 7, [7, 7, 7]],
  ["increment", 2n ** 60n, [2n ** 60n, 2n ** 60n + 1n, 2n ** 60n + 2n]],
])("a seed on %s counts from %p", async (control, seed, expected) => {
  const document = seeded(sampler(1, seed, control));
  expect(await seedsSent([document], [document], [document])).toEqual(expected);
});

test("an override or a rerun leaves the count alone, and an edited seed starts it again", async () => {
  const [first, edited] = [7, 100].map((seed) => seeded(sampler(1, seed, "increment")));
  const runs = [[first], [first], [first, { overrides: { seed: 50 } }], [first, { seeds: "keep" }], [first], [edited]];
  expect(await seedsSent(...runs)).toEqual([7, 8, 50, 7, 9, 100]);
});
