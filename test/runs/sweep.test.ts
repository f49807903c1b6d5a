import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { gridOf } from "../../src/features/runs/sweep/grid.ts";
import { labelsOf } from "../../src/features/runs/sweep/labels.ts";
import { isNear, pixelsOf } from "../support/pictures.ts";
import { until } from "../support/until.ts";
import { colourImage, node, replyBytes, saved, setup } from "./setup.ts";

const COLOURS = { 1: colourImage(0), 2: saved("1") };

test("every combination is sent once, in order, and each file is saved", async () => {
  const { run, sent, mock } = await setup();
  const { data, text, images } = await run({}, { sweep: { seed: [1, 2, 3], cfg: [4, 7] } });
  expect(sent(3).map(({ seed, cfg }) => `${seed}/${cfg}`)).toEqual(["1/4", "1/7", "2/4", "2/7", "3/4", "3/7"]);
  for (const [index, { prompt_id }] of mock.submitted.entries()) {
    expect(text).toContain(`seed=${sent(3)[index].seed} cfg=${sent(3)[index].cfg}: ${prompt_id}`);
    const [{ path, filename }] = data.runs[index].image_refs;
    expect(readFileSync(path)).toEqual(mock.files.output.read(filename));
  }
  expect(images.map((image) => Buffer.from(image.data))).toEqual([readFileSync(data.sheet)]);
});

test("each picture sits in its own cell of the sheet", async () => {
  const { runGraph } = await setup();
  const { images } = await runGraph(COLOURS, { sweep: { "1.color": [0xff0000, 0x0000ff], "1.width": [32, 64] } });
  const { width, height, at } = await pixelsOf(images[0].data);
  const corner = (column, row, dx) => at(Math.floor((width / 2) * column) + dx, Math.floor((height / 2) * row) + 16);
  expect([corner(0, 0, 16), corner(1, 0, 56)].every((colour) => isNear(colour, [255, 0, 0]))).toBe(true);
  expect([corner(0, 1, 16), corner(1, 1, 56)].every((colour) => isNear(colour, [0, 0, 255]))).toBe(true);
  expect(isNear(corner(0, 0, 56), [34, 34, 34])).toBe(true);
});

test("cells share the seed and the choices that were left to chance", async () => {
  const { run, sent } = await setup();
  const { text } = await run({ positive_prompt: "{a|b|c|d|e|f|g}" }, { sweep: { cfg: [1, 2, 3, 4] } });
  expect(new Set(sent(3).map(({ seed }) => seed)).size).toBe(1);
  expect(new Set(sent(6).map((inputs) => inputs.text)).size).toBe(1);
  expect(text).toContain(`3.seed=${sent(3)[0].seed}`);
});

test("each random seed in a list is drawn once, and named", async () => {
  const { run, sent } = await setup();
  const { text } = await run({}, { sweep: { seed: ["random", "random", "random"], cfg: [4, 7] } });
  const seeds = sent(3).map(({ seed }) => seed);
  expect([new Set(seeds).size, seeds[0], seeds[2]]).toEqual([3, seeds[1], seeds[3]]);
  for (const seed of seeds) expect(text).toContain(`seed=${seed} cfg=4`);
});

test.each([
  [{ cfg: [4, 7], sampler_name: ["euler", "eular"] }, "eular"],
  [{ cfg: [4, 700] }, "maximum"],
  [{ cgf: [4] }, "cfg"],
  [{ cfg: 4 }, "list"],
  [{ cfg: [] }, "list"],
  [{ steps: [1, 2] }, "both swept and overridden"],
  [{ cfg: Array(11).fill(1), seed: Array(10).fill(1) }, "limit is 100"],
])("%j is refused whole", async (sweep, reason) => {
  const { run, mock } = await setup();
  expect(await run({}, { sweep })).toMatchObject({ isError: true, text: expect.stringContaining(reason) });
  expect(mock.submitted).toEqual([]);
});

test("when the server refuses a later job, the earlier ones are taken back", async () => {
  const { runGraph, mock } = await setup({ mock: { faults: { hold: true } } });
  const write = mock.submitted.push.bind(mock.submitted);
  mock.submitted.push = (body) => (write(body) === 2 ? mock.faults.http.push({ path: "/prompt", reply: 500 }) : 0);
  expect((await runGraph(COLOURS, { sweep: { "1.color": [1, 2, 3] } })).text).toMatch(/Run 3 of the sweep.*cancelled/s);
  await mock.queue.idle();
  expect(mock.files.output.list()).toEqual([]);
});

test("another process waits for it by its one id, and shows it after a restart", async () => {
  const { runGraph, another, mock } = await setup({ mock: { faults: { hold: true } } });
  const { data, text } = await runGraph(COLOURS, { sweep: { "1.color": [1, 2, 3] }, timeout: 0 });
  expect([mock.submitted.length, text.includes("run 1 of 3")]).toEqual([3, true]);
  mock.faults.hold = false;
  const other = await another();
  const waited = await other.call("wait_for_workflow", { prompt_id: data.prompt_id });
  expect(waited.data.runs.map((run) => readFileSync(run.image_refs[0].path))).toEqual(
    mock.files.output.list().map((name) => mock.files.output.read(name)),
  );
  mock.restart();
  const shown = await other.call("show_output", { prompt_id: data.prompt_id });
  expect(Buffer.from(shown.images[0].data).equals(waited.images[0].data)).toBe(true);
});

test("another process cancels it by its one id, and nothing else", async () => {
  const { runGraph, another, mock } = await setup({ mock: { faults: { hold: true } } });
  const { prompt_id } = (await runGraph(COLOURS, { sweep: { "1.color": [1, 2, 3] }, await: false })).data;
  await runGraph({ 1: colourImage(9), 2: saved("1", "bystander") }, { await: false });
  await until(() => mock.queue.running);
  const other = await another();
  await other.call("interrupt_workflow", { prompt_id });
  mock.faults.hold = false;
  await mock.queue.idle();
  expect(mock.files.output.list()).toEqual(["bystander_00001_.png"]);
  expect(await other.call("wait_for_workflow", { prompt_id })).toMatchObject({
    isError: true,
    text: expect.stringContaining("0 of 3"),
  });
});

test("one failed job keeps its place, and the rest are shown", async () => {
  const { runGraph, mock } = await setup();
  mock.nodes.add("Picky", { input: { required: { n: ["INT"] } }, output: ["IMAGE"] }, ({ inputs }) => {
    if (inputs.n === 2) throw new Error("not two");
  });
  const reply = await runGraph({ 1: node("Picky", { n: 0 }), 2: saved("1") }, { sweep: { "1.n": [1, 2, 3] } });
  expect(reply.text).toMatch(/2 of 3 runs done.*1\.n=2: \S+ failed at node 1.*not two/s);
  expect([reply.isError, reply.images.length, mock.files.output.list().length]).toEqual([true, 1, 2]);
});

test("a hundred runs fit one reply", async () => {
  const { runGraph, mock } = await setup();
  const reply = await runGraph(COLOURS, { sweep: { "1.color": Array.from({ length: 100 }, (_, n) => n * 160_000) } });
  expect([mock.files.output.list().length, reply.images.length]).toEqual([100, 1]);
  expect(replyBytes(reply)).toBeLessThan(1_000_000);
});

test("cells are distinct and have distinct labels", async () => {
  const list = fc.uniqueArray(fc.stringMatching(/^[a-z ]{1,20}$/), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.property(fc.array(list, { minLength: 1, maxLength: 3 }), fc.nat(30), (lists, shared) => {
      const sweep = Object.fromEntries(
        lists.map((values, n) => [`k${n}`, values.map((value) => "same ".repeat(shared) + value)]),
      );
      const labels = labelsOf(gridOf(sweep, {}).cells).map(String);
      expect(new Set(labels).size).toBe(lists.reduce((count, values) => count * values.length, 1));
    }),
  );
});
