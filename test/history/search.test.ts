import { expect, test } from "bun:test";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { Refusal } from "../../src/base/errors.ts";
import { parseQuery } from "../../src/features/history/query.ts";
import { refreshIndex, searchHistory } from "../../src/features/history/search.ts";
import { setStar } from "../../src/features/history/stars.ts";
import { IMAGE_TO_IMAGE, solid } from "../runs/setup.ts";
import { isNear, pixelsOf } from "../support/pictures.ts";
import { DAY, pictureWith, promptFor, withHistory } from "./setup.ts";

test("runs are found by prompt, model, LoRA, workflow, status and date", async () => {
  const { record, prompts } = await withHistory();
  const yesterday = new Date().setHours(-12);
  record(promptFor("two foxes", { lora: "styles\\JapaneseInk_v2.safetensors" }), { createdAt: yesterday - 30 * DAY });
  record(promptFor("a cathedral", { negative: "fox", lora: "pink.safetensors" }), { ref: "/home/fox/portrait.json" });
  record(promptFor("a cat in a café", { model: "dreamshaperXL_v21.safetensors" }));
  const outcome = { error: { message: "out of memory" } };
  record(promptFor("雪の中の狐 Лиса"), { state: "failed", createdAt: yesterday, outcome });
  const expected = {
    "two foxes": ["fox", "FOXES", "lora:ink", "<lora:JapaneseInk_v2:0.8>", "before yesterday", '"two foxes"'],
    "a cathedral": ["workflow:portrait", "cath*", "model:base succeeded -fox", "without a fox -cat not failed"],
    "a cat in a café": [
      "cat",
      "cafe",
      "model: dreamshaper",
      "model:drea",
      "dreamshaperxl_v2",
      "checkpoint=dreamshaperXL_v21.safetensors",
      "cat or dog",
    ],
    "雪の中の狐 Лиса": ["狐", "лиса", "failed yesterday", "status:error", "error:memory"],
  };
  for (const [prompt, queries] of Object.entries(expected)) {
    for (const query of queries) expect(await prompts(query), query).toEqual([prompt]);
  }
  expect(await prompts("fox cat")).toEqual([]);
  expect(await prompts("failed last year 2001-01-01 before:2002-01-01 cat")).toEqual([]);
});

test("where nothing fits the date, other times are offered and marked", async () => {
  const { record, search } = await withHistory();
  record(promptFor("a fox"));
  expect((await search("fox last month")).data).toMatchObject({ total: 1, outside_dates: true });
});

test("whatever is typed is searched for or refused, and never read as the index's own syntax", async () => {
  const { record, context } = await withHistory();
  record(promptFor("a fox"));
  await refreshIndex(context);
  const piece = fc.constantFrom(...`" * ( ) : - ^ { ' \0 \ud800 NEAR AND or lora: fox 2026-1 since 狐`.split(" "), " ");
  fc.assert(
    fc.property(fc.array(fc.oneof(piece, fc.string())), (pieces) => {
      try {
        expect(searchHistory(parseQuery(pieces.join("")), {}, context).total).toBeLessThanOrEqual(1);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a run indexes nothing; a search follows it to its end, and past a withdrawn one", async () => {
  const { run, record, ledger, prompts, search } = await withHistory();
  await run({ positive_prompt: "first" });
  expect(ledger.database.all("SELECT * FROM results")).toEqual([]);
  const [slow, withdrawn] = ["slow", "withdrawn"].map((text) => record(promptFor(text), { state: "queued" }));
  expect(await prompts("unfinished")).toEqual(["withdrawn", "slow"]);
  ledger.end(slow, "failed");
  ledger.remove(withdrawn);
  record(promptFor("in its place"));
  expect(await prompts("failed")).toEqual(["slow"]);
  expect(await prompts("succeeded")).toEqual(["in its place", "first"]);
  expect((await search("all")).data.total).toBe(3);
});

test("pages give each result once while new ones arrive, and indexing goes on where time ran out", async () => {
  const { record, ledger, context, search } = await withHistory();
  const createdAt = Date.now() - DAY;
  const ids = ledger.database.transaction(() =>
    Array.from({ length: 300 }, () => record(promptFor("fox"), { createdAt })),
  );
  expect((await refreshIndex(context, 0)).isComplete).toBe(false);
  expect((await refreshIndex(context, 0)).isComplete).toBe(true);
  const seen = [];
  let cursor: string | undefined;
  do {
    const page = searchHistory(parseQuery("fox"), { limit: 70, cursor }, context);
    seen.push(...page.hits.map(({ id }) => id));
    cursor = page.next;
    record(promptFor("fox"));
    await refreshIndex(context);
  } while (cursor);
  expect(seen.sort()).toEqual(ids.sort());
  const first = (await search("fox")).data;
  const second = (await search(`fox cursor:${first.cursor}`)).data;
  expect(new Set([...first.results, ...second.results].map(({ prompt_id }) => prompt_id)).size).toBe(24);
});

test("a star is kept for other processes, and can be taken off", async () => {
  const { record, leave, context, another, search, prompts } = await withHistory();
  record(promptFor("a plain fox"));
  const id = record(promptFor("a fine fox"));
  leave("a.png", pictureWith(promptFor("an owl")));
  await setStar(id.slice(0, 8), true, context);
  await setStar((await search("owl")).data.results[0].prompt_id, true, context);
  const { data } = await (await another()).call("show_output", { query: "starred fox" });
  expect(data.results).toMatchObject([{ prompt_id: id, starred: true }]);
  await setStar(id, false, context);
  expect(await prompts("fox not starred")).toHaveLength(2);
  expect(await prompts("favourites")).toEqual(["an owl"]);
});

test("the output folder is followed as files come, change and go", async () => {
  const { leave, output, prompts, search, put, call } = await withHistory();
  const path = leave("2026/a.png", pictureWith(promptFor("a fox")));
  leave("holiday.png", solid([0, 0, 0]));
  leave("cut.png", pictureWith(promptFor("cut short")).subarray(0, 60));
  leave(".trash/b.png", pictureWith(promptFor("a hidden fox")));
  symlinkSync(put("private.png", pictureWith(promptFor("a linked fox"))), join(output, "link.png"));
  const { data, images } = await search("fox");
  expect(data.results).toMatchObject([{ prompt: "a fox" }]);
  expect(isNear((await pixelsOf(images[0].data)).at(12, 14), [200, 0, 0])).toBe(true);
  expect((await search("holiday")).data.total).toBe(1);

  leave("2026/a.png", pictureWith(promptFor("a grey wolf")));
  expect((await call("show_output", { prompt_id: data.results[0].prompt_id })).text).toContain("changed since");
  expect(await prompts("fox or wolf")).toEqual(["a grey wolf"]);
  rmSync(join(path, ".."), { recursive: true });
  expect(await prompts("fox or wolf")).toEqual([]);
});

test("a file that one of our runs wrote is listed once, as that run", async () => {
  const { run, leave, search } = await withHistory();
  const { data } = await run({ positive_prompt: "a fox" });
  leave(data.image_refs[0].filename, readFileSync(data.image_refs[0].path), Date.now());
  expect((await search("fox")).data.results).toMatchObject([{ prompt_id: data.prompt_id }]);
});

test("a picture made without us works as an input and as a workflow", async () => {
  const { run, leave, search, call, mock, sent } = await withHistory();
  await run({ positive_prompt: "ours", seed: 5 });
  const prompt = structuredClone(mock.submitted.pop().prompt);
  prompt[6].inputs.text = "a fox";
  const bytes = pictureWith(prompt);
  leave("old.png", bytes);
  const ref = `run:${(await search("fox")).data.results[0].prompt_id.slice(0, 8)}`;
  await call("workflow_run", { workflow_ref: ref });
  expect([sent(6)[0].text, sent(3)[0].seed]).toEqual(["a fox", 5]);
  expect((await call("workflow_run", { workflow_ref: IMAGE_TO_IMAGE, overrides: { image: ref } })).isError).toBeFalsy();
  expect(Buffer.from(mock.files.input.read("old.png"))).toEqual(Buffer.from(bytes));
});

test("search works while ComfyUI is away", async () => {
  const { run, mock, search } = await withHistory();
  await run({ positive_prompt: "a fox" });
  await mock.close();
  const { data, images } = await search("fox");
  expect([data.total, images.length]).toEqual([1, 1]);
});

test("a status that nothing has says how the runs of that time ended", async () => {
  const { record, search } = await withHistory();
  for (const state of ["succeeded", "succeeded", "cancelled"]) record(promptFor("a fox"), { state });
  record(promptFor("a fox"), { state: "failed", createdAt: Date.now() - 9 * DAY });
  expect((await search("failed last 3 days")).text).toContain(
    "finds 2 succeeded, 1 cancelled. A call that was refused",
  );
});
