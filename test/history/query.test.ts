import { expect, test } from "bun:test";
import { parseQuery } from "../../src/features/history/query.ts";
import { summarise } from "../../src/features/history/summary.ts";
import { node } from "../runs/setup.ts";
import { promptFor } from "./setup.ts";

/** A Wednesday. */
const NOW = new Date(2026, 2, 18, 15);
const day = (month, date, year = 2026) => new Date(year, month - 1, date).getTime();

test.each([
  ["fox", undefined, undefined],
  ["Find last week's fox", day(3, 9), day(3, 16)],
  ["the fox from this week", day(3, 16), day(3, 23)],
  ["fox, yesterday?", day(3, 17), day(3, 18)],
  ["today’s fox", day(3, 18), day(3, 19)],
  ["fox last month", day(2, 1), day(3, 1)],
  ["fox in the last 2 hours", NOW.getTime() - 7_200_000, undefined],
  ["fox three days ago", day(3, 14), day(3, 17)],
  ["fox on Monday", day(3, 16), day(3, 17)],
  ["fox last wednesday", day(3, 11), day(3, 12)],
  ["fox in December", day(12, 1, 2025), day(1, 1)],
  ["fox 5th of Jan", day(1, 5), day(1, 6)],
  ["fox March 3, 2025", day(3, 3, 2025), day(3, 4, 2025)],
  ["fox date:2026-02", day(2, 1), day(3, 1)],
  ["fox since: 2026-03-01", day(3, 1), undefined],
  ["fox after:2026-03-01 before:2026-03-05", day(3, 2), day(3, 5)],
  ["fox from 2026-03-01 to 2026-03-05", day(3, 1), day(3, 6)],
])("%s", (query, from, to) => {
  expect(parseQuery(query, NOW)).toMatchObject({ from, to, terms: [[{ text: "fox" }]] });
});

test("words that only look like a date or a status are searched for", () => {
  const { terms, from, statuses } = parseQuery('running may friday star "last week" 16:9', NOW);
  expect(terms.flat().map(({ text }) => text)).toEqual(["running", "may", "friday", "star", "last week", "16:9"]);
  expect([from, statuses]).toEqual([undefined, undefined]);
});

test.each(["2026-02-30", "since:whenever", "status:purple"])("%s is refused", (query) => {
  expect(() => parseQuery(query, NOW)).toThrow(/is not a date|status is one of/);
});

test("a prompt that is zeroed out for the negative side is still the prompt, and a LoRA that is off is not used", () => {
  const prompt = {
    ...promptFor("a fox <lora:clay:0.5>"),
    3: node("ConditioningZeroOut", { conditioning: ["2", 0] }),
    6: node("Stack", { lora_1: { on: true, lora: "ink.safetensors" }, lora_2: { on: false, lora: "oil.safetensors" } }),
  };
  expect(summarise(prompt)).toEqual({
    prompt: "a fox <lora:clay:0.5>",
    models: ["base.safetensors"],
    loras: ["clay", "ink.safetensors"],
  });
});
