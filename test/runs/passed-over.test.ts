// What ComfyUI only logs, and results that are no ordinary file.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { decodePng } from "../../src/mock/media/png.ts";
import { linesOf } from "../../src/services/comfy/log.ts";
import { tableIn } from "../batches/setup.ts";
import { until } from "../support/until.ts";
import { addReporter, colourImage, node, saved, setup, solid } from "./setup.ts";

const MISFIT = "ERROR lora diffusion_model.a.weight shape '[320, 768]' is invalid for input of size 655360";
const IMAGE_THROUGH = { input: { required: { image: ["IMAGE"], name: ["STRING"] } }, output: ["IMAGE"] };

/** A loader that logs `lines` when its name is "bad". It takes a moment, as the route tells jobs apart by their times. */
async function withLoader(lines, options) {
  const made = await setup(options);
  made.mock.nodes.add("TestLora", IMAGE_THROUGH, async ({ inputs, server }) => {
    for (const line of inputs.name === "bad" ? lines : []) server.log(line, "WARNING");
    await Bun.sleep(5);
    return { values: [inputs.image] };
  });
  const graph = (name, prefix = "out") => ({
    1: colourImage(1),
    2: node("TestLora", { image: ["1", 0], name }),
    3: saved("2", prefix),
  });
  return { ...made, graph };
}

test.each([
  [MISFIT, "lora_misfit"],
  ["lora key not loaded: lora_te2_text_model.alpha", "lora_keys"],
  ['[rgthree-comfy][Power Lora Loader] Lora "ink" not found, skipping.', "lora_missing"],
  ["warning, embedding:easyneg does not exist, ignoring", "embedding"],
  ["nodes.py:1660: RuntimeWarning: invalid value encountered in cast\n  img = Image.fromarray()", "nan"],
])("%s leads the reply, and the picture is still saved", async (line, code) => {
  const { runGraph, graph } = await withLoader([line, line]);
  const { text, data, isError } = await runGraph(graph("bad"));
  expect([isError, data.status, data.findings]).toMatchObject([true, "incomplete", [{ code, count: 2 }]]);
  expect(text).toMatch(/^It ran, but .*\nComfyUI logged.*: ".*" and 1 more/);
  expect(readFileSync(data.image_refs[0].path).length).toBeGreaterThan(0);
});

test("NaN values are still found after Python has stopped warning of them", async () => {
  const { runGraph, mock } = await setup();
  let warnings = 0;
  mock.nodes.add("VAEDecodeBadly", IMAGE_THROUGH, ({ inputs, server }) => {
    if (inputs.name === "first" && warnings++ === 0) server.log("RuntimeWarning: invalid value encountered in cast");
    return { values: [inputs.image] };
  });
  const statusOf = async (colour, name) => {
    const graph = { 1: colourImage(colour), 2: node("VAEDecodeBadly", { image: ["1", 0], name }), 3: saved("2") };
    return (await runGraph(graph)).data.findings?.[0].code;
  };
  const codes = [await statusOf(0, "first"), await statusOf(0, "second"), await statusOf(1, "third")];
  expect(codes).toEqual(["nan", "nan", undefined]);
  expect((await runGraph({ 1: colourImage(0), 2: saved("1") })).text).toStartWith("Done");
});

test("a cached rerun repeats the finding, in another process too, until the node has run well", async () => {
  const lines = [MISFIT];
  const { runGraph, graph, mock, another, put } = await withLoader(lines);
  await runGraph(graph("bad"));
  const again = await (await another()).call("workflow_run", {
    workflow_ref: put("other.json", graph("bad", "second")),
  });
  expect(again.data.findings).toMatchObject([{ code: "lora_misfit", nodes: ["2"], isRepeated: true }]);
  lines.pop();
  mock.restart();
  for (const prefix of ["third", "fourth"]) expect((await runGraph(graph("bad", prefix))).text).toStartWith("Done");
});

test.each([
  ["the socket", {}],
  ["the route alone", { mock: { faults: { http: [{ path: "/internal/logs/subscribe", reply: 404 }] } } }],
])("each run of a sweep gets its own lines, through %s", async (_, options) => {
  const { runGraph, graph } = await withLoader(Array(40).fill(MISFIT), options);
  const { data } = await runGraph(graph("a"), { sweep: { "2.name": ["a", "bad", "b"] } });
  expect(data.runs.map(({ status }) => status)).toEqual(["succeeded", "incomplete", "succeeded"]);
  expect(data.status).toBe("incomplete");
});

test.each([
  ["lora key not loaded: a.alpha", { status: "incomplete", done: 2, failed: 0 }],
  [MISFIT, { status: "failed", done: 1, failed: 1 }],
])("a batch with a row that logs %s is no success", async (line, expected) => {
  const { runGraph, graph } = await withLoader([line]);
  const { data, text, isError } = await runGraph(graph("a"), { rows: [{ "2.name": "a" }, { "2.name": "bad" }] });
  expect([isError, data, text]).toMatchObject([true, expected, expect.stringContaining(line.slice(0, 20))]);
});

test("a batch that is repeated still tells of its incomplete row, as results.csv does", async () => {
  const { runGraph, graph, mock } = await withLoader(["lora key not loaded: a.alpha"]);
  const rows = [{ "2.name": "a" }, { "2.name": "bad" }];
  await runGraph(graph("a"), { rows });
  const { data } = await runGraph(graph("a"), { rows });
  expect([data.status, mock.submitted.length]).toEqual(["incomplete", 2]);
  expect(tableIn(data.results).map(({ status, error }) => [status, error])).toEqual([
    ["done", ""],
    ["incomplete", "lora key not loaded: a.alpha"],
  ]);
});

test("a search takes neither an incomplete run nor an empty one for a success", async () => {
  const { runGraph, graph, mock, call } = await withLoader([MISFIT]);
  const ids = [];
  for (const each of [graph("a"), graph("bad"), addReporter(mock, {})]) ids.push((await runGraph(each)).data.prompt_id);
  const found = async (query) =>
    (await call("show_output", { query })).data.results.map(({ prompt_id, status }) => [prompt_id, status]);
  expect(await found("succeeded")).toEqual([[ids[0], "succeeded"]]);
  expect(await found("incomplete")).toEqual([ids[2], ids[1]].map((id) => [id, "incomplete"]));
  expect((await call("show_output")).text).toMatch(/ empty.*\n.* incomplete.*\n.* succeeded/);
  expect((await call("show_output", { prompt_id: ids[1] })).text).toContain("It ran, but a LoRA does not fit");
});

test("whatever the server's time zone, a job gets its own lines and no other's", () => {
  const jobs = fc.array(fc.record({ idle: fc.nat(5000), ms: fc.integer({ min: 1, max: 90_000 }), late: fc.nat(30) }), {
    minLength: 1,
    maxLength: 8,
  });
  fc.assert(
    fc.property(jobs, fc.integer({ min: -48, max: 56 }), (all, quarters) => {
      let now = 1_800_000_000_000;
      const entries = [];
      const log = (m) => entries.push({ t: new Date(now + quarters * 900_000).toISOString().replace("Z", "123"), m });
      const ends = all.map(({ idle, ms, late }, index) => {
        log("idle");
        now += idle + 1;
        log(`job ${index}`);
        now += ms;
        const endedAt = now;
        now += late;
        log(`Prompt executed in ${((ms + late) / 1000).toFixed(2)} seconds`);
        return { endedAt, seconds: ms / 1000 };
      });
      for (const [index, job] of ends.entries()) expect(linesOf(job, entries)).toEqual([{ text: `job ${index}` }]);
      expect(linesOf({ endedAt: now + 5000, seconds: 1 }, entries)).toBeUndefined();
    }),
  );
});

test("a run that yields nothing is a failure", async () => {
  const { runGraph, mock } = await setup();
  expect(await runGraph(addReporter(mock, {}))).toMatchObject({ isError: true, data: { status: "empty" } });
});

test("a 3D file that is named by a bare path is saved", async () => {
  const { runGraph, mock } = await setup();
  mock.files.output.write("3d/crate_00001.glb", "glTF mesh");
  const { data } = await runGraph(addReporter(mock, { result: ["3d/crate_00001.glb", null, []] }));
  expect([readFileSync(data.image_refs[0].path, "utf8"), data.texts]).toEqual(["glTF mesh", []]);
});

test("a text too long for the reply is saved whole", async () => {
  const { runGraph, mock } = await setup();
  const text = "слово ".repeat(700);
  const { data } = await runGraph(addReporter(mock, { text: [text] }));
  expect([data.image_refs[0].filename, readFileSync(data.image_refs[0].path, "utf8")]).toEqual(["text_1.txt", text]);
});

test("pictures sent over the socket are saved, and a sampler's previews are not", async () => {
  const { runGraph, run, mock } = await setup();
  mock.nodes.add("SaveImageWebsocket", { input: { required: { images: ["IMAGE"] } }, output_node: true });
  const { data, images } = await runGraph({
    1: colourImage(0xff0000, 2),
    2: node("SaveImageWebsocket", { images: ["1", 0] }),
  });
  expect([data.status, data.image_refs.length, images.length]).toEqual(["succeeded", 2, 2]);
  expect(decodePng(readFileSync(data.image_refs[1].path))).toEqual(decodePng(solid([255, 0, 0], 32)));
  expect((await run()).data.image_refs).toHaveLength(1);
});

/** A node that queues its own job again, twice, as VideoHelperSuite's batch manager does. */
async function inParts(beforeLast = () => {}) {
  const made = await setup();
  const { mock } = made;
  mock.nodes.add(
    "Parts",
    { input: { required: { part: ["INT"] } }, output_node: true },
    async ({ inputs: { part }, job }) => {
      if (part === 3) {
        await beforeLast(job);
        mock.files.output.write("clip.mp4", "all parts");
        return { ui: { gifs: [{ filename: "clip.mp4", subfolder: "", type: "output" }] } };
      }
      const body = { prompt: { 1: node("Parts", { part: part + 1 }) }, client_id: job.clientId, extra_data: job.extra };
      await fetch(`${mock.url}/prompt`, { method: "POST", body: JSON.stringify(body) });
      return { ui: { unfinished_batch: [true] } };
    },
  );
  return { ...made, graph: { 1: node("Parts", { part: 1 }) } };
}

test("work that a node pack queues again is followed to its file", async () => {
  const { runGraph, graph, mock } = await inParts();
  const { data } = await runGraph(graph);
  expect([data.status, readFileSync(data.image_refs[0].path, "utf8"), mock.submitted.length]).toEqual([
    "succeeded",
    "all parts",
    3,
  ]);
});

test("and its id stops the part that is running", async () => {
  let last = null;
  const { runGraph, graph, call } = await inParts((job) => {
    last = job;
    return until(() => job.interrupted);
  });
  const { prompt_id } = (await runGraph(graph, { await: false })).data;
  await until(() => last);
  await call("interrupt_workflow", { prompt_id });
  expect(last.interrupted).toBe(true);
});
