import { expect, test } from "bun:test";
import { describeShared } from "../../support/needs.ts";
import { wholeCorpus } from "../edit/corpus.ts";
import { catalogue, plain, promptOf, twins } from "../edit/fixtures.ts";
import { outcomeOf } from "./mutate.ts";

test("a damaged workflow gives a result or a refusal", async () => {
  const outcomes = new Set();
  const samples = [plain(), twins(), promptOf(plain())];
  for (let seed = 1; seed <= 900; seed++) outcomes.add(await outcomeOf(samples[seed % 3], catalogue, seed));
  expect(outcomes).toEqual(new Set(["result", "refusal"]));
});

describeShared("damaged real workflows", () => {
  test("give a result or a refusal", async () => {
    const outcomes = new Set();
    for (const [seed, { text, catalogue }] of wholeCorpus().entries()) {
      if (text.length < 40_000) outcomes.add(await outcomeOf(JSON.parse(text), catalogue, seed + 1));
    }
    expect(outcomes).toEqual(new Set(["result", "refusal"]));
  });
});
