// The ledger itself: what it holds, and how it stands up to damage.
import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { sha256 } from "../../src/base/hash.ts";
import { Database } from "../../src/services/store/database.ts";
import { loadDocument, storeDocument } from "../../src/services/store/documents.ts";
import { Ledger } from "../../src/services/store/ledger.ts";
import { easel } from "../support/easel.ts";
import { testUnlessWindows } from "../support/needs.ts";
import { later, scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { colourImage, node, SMALL, saved, setup, TEXT_TO_IMAGE } from "./setup.ts";

const RED = { 1: colourImage(0xff0000), 2: saved("1") };
const KEY = "typed-into-a-widget-0123";

function storedBytes({ state }) {
  const folder = dirname(state.database.file);
  const names = readdirSync(folder).filter((name) => name.startsWith("ledger"));
  return Buffer.concat(names.map((name) => readFileSync(join(folder, name))));
}

test("a run is recorded before the server has it, and its end adds files, hashes and times", async () => {
  const { run, mock, context } = await setup();
  const ledger = new Ledger(context);
  const receive = mock.submitted.push.bind(mock.submitted);
  let before = {};
  mock.submitted.push = (body) => {
    before = { ...ledger.get(body.prompt_id), ...ledger.graphsOf(body.prompt_id) };
    return receive(body);
  };
  const { prompt_id } = (await run({ seed: "18446744073709551615" })).data;
  expect(before).toMatchObject({
    state: "sending",
    server: context.comfy.server.key,
    ref: TEXT_TO_IMAGE,
    request: { values: SMALL, seeds: [{ target: "3.seed", value: 18446744073709551615n }] },
    workflow: mock.submitted[0].extra_data.extra_pnginfo.workflow,
  });
  expect(before.prompt).toEqual(mock.submitted[0].prompt);
  const after = ledger.get(prompt_id);
  const bytes = mock.files.output.read("ComfyUI_00001_.png");
  expect(after).toMatchObject({
    state: "succeeded",
    isOpen: false,
    files: [{ sha256: sha256(bytes), bytes: bytes.length }],
  });
  expect(after.outcome.nodeSeconds).toContainKeys(["3", "9"]);

  const again = ledger.get((await run({ seed: "18446744073709551615" })).data.prompt_id);
  expect([again.outcome.cachedNodes.includes("3"), again.files[0].isCached]).toEqual([true, true]);
});

test("runs of one workflow store it once, and each reads back as it was sent", async () => {
  const { run, mock, context } = await setup();
  for (let seed = 0; seed < 5; seed++) await run({ seed, positive_prompt: `fox ${seed}` }, { max_images: 0 });
  expect(context.state.database.all("SELECT id FROM documents")).toHaveLength(2);
  for (const { prompt_id, prompt, extra_data } of mock.submitted) {
    expect(new Ledger(context).graphsOf(prompt_id)).toEqual({ prompt, workflow: extra_data.extra_pnginfo.workflow });
  }
});

test("any texts come back whole", async () => {
  const database = new Database(join(scratch(), "a.db"));
  later(() => database.close());
  const text = fc.array(fc.constantFrom("},", "}", ",", "é", "a".repeat(700))).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(fc.array(text), (texts) => {
      const deltas = texts.map((each) => storeDocument(database, "same", each));
      expect(deltas.map((delta) => loadDocument(database, delta))).toEqual(texts);
    }),
  );
});

test.each([
  ["typed into a widget", { 3: node("Hosted", { api_key: KEY }) }],
  ["fed by another node", { 4: node("Text", { value: KEY }), 3: node("Hosted", { api_key: ["4", 0] }) }],
])("a key %s is in no record, nor in an error that repeats it", async (_, graph) => {
  const { runGraph, mock, context, call } = await setup({ caller: { approve: async () => "yes" } });
  mock.nodes.add("Text", { input: { required: { value: ["STRING"] } }, output: ["STRING"] });
  mock.nodes.add("Hosted", { input: { required: { api_key: ["STRING"] } }, output_node: true }, () => {
    throw new Error(`${KEY} was rejected`);
  });
  const { prompt_id, status } = (await runGraph(graph)).data;
  const ledger = new Ledger(context);
  expect([status, JSON.stringify(mock.submitted).includes(KEY)]).toEqual(["failed", true]);
  expect(JSON.stringify([ledger.get(prompt_id), ledger.graphsOf(prompt_id)])).not.toContain(KEY);
  expect(storedBytes(context).includes(KEY)).toBe(false);

  mock.restart();
  expect((await call("workflow_run", { workflow_ref: `run:${prompt_id}` })).text).toContain("held a secret");
  expect(mock.submitted).toHaveLength(1);
});

test("a key in a muted node is in no record", async () => {
  const { runGraph, mock, context } = await setup();
  mock.nodes.add("Hosted", { input: { required: { api_key: ["STRING"] } } });
  const workflow = JSON.parse(mock.userData.read("workflows/text-to-image.json"));
  workflow.nodes.push({ id: 99, type: "Hosted", mode: 2, widgets_values: [KEY] });
  const { prompt_id } = (await runGraph(workflow, { overrides: SMALL })).data;
  expect(new Ledger(context).graphsOf(prompt_id).workflow.nodes.at(-1).widgets_values).toEqual(["[secret]"]);
});

test.each([
  ["is no database", () => Buffer.from("not a database ".repeat(100))],
  ["has damaged pages", (bytes) => bytes.fill(7, 4096)],
])("a file that %s is set aside whole, and runs go on", async (_, damage) => {
  const { runGraph, context, call } = await setup();
  const first = (await runGraph(RED)).data;
  context.state.close();
  const { file } = context.state.database;
  const damaged = damage(readFileSync(file));
  writeFileSync(file, damaged);
  expect((await runGraph({ ...RED, 1: colourImage(5) })).data.status).toBe("succeeded");
  const aside = readdirSync(dirname(file)).filter((name) => /damaged-\d+$/.test(name));
  expect(aside.map((name) => readFileSync(join(dirname(file), name)))).toEqual([damaged]);
  expect((await call("status")).data.problems).toEqual([expect.stringContaining(aside[0])]);
  expect((await call("wait_for_workflow", { prompt_id: first.prompt_id })).data.image_refs).toEqual(first.image_refs);
});

testUnlessWindows("modes")("other users cannot read it", async () => {
  const { runGraph, context } = await setup();
  await runGraph(RED);
  for (const part of ["", "-wal"]) expect(statSync(context.state.database.file + part).mode & 0o077).toBe(0);
});

test("a call that runs nothing makes no database", async () => {
  const { run, call, context } = await setup();
  await Promise.all([run({}, { dry_run: true }), call("status"), call("show_output")]);
  expect(existsSync(context.state.database.file)).toBe(false);
});

test("where nothing can be recorded, nothing is queued, and the reply says why", async () => {
  const file = join(scratch(), "a file");
  writeFileSync(file, "");
  const { runGraph, mock } = await setup({ env: { COMFYUI_STATE_DIR: join(file, "state") } });
  for (const more of [{}, { sweep: { "1.color": [1, 2] } }]) {
    expect((await runGraph(RED, more)).data).toEqual({
      code: "system",
      error: expect.stringContaining("COMFYUI_STATE_DIR"),
    });
  }
  expect(mock.submitted).toEqual([]);
});

test("a full disk queues none of a sweep", async () => {
  const { runGraph, mock, context } = await setup();
  await runGraph(RED);
  context.state.database.all("PRAGMA max_page_count = 1");
  const reply = await runGraph(RED, { sweep: { "1.color": Array.from({ length: 100 }, (_, n) => n) } });
  expect([reply.data.code, mock.submitted.length]).toEqual(["system", 1]);
  expect(context.state.database.all("SELECT id FROM runs")).toHaveLength(1);
});

test("MOCK=true keeps its records apart", async () => {
  const { runGraph, env, context } = await setup();
  await runGraph(RED);
  await context.state.write("spending", "today", { usd: 1 });
  const mocked = await easel(undefined, { ...env, MOCK: "true" });
  expect((await mocked.call("show_output", { prompt_id: "last" })).data.code).toBe("not_found");
  expect(await mocked.context.state.read("spending", "today")).toBeUndefined();
  const { prompt_id } = (await mocked.call("workflow_run", { workflow_ref: TEXT_TO_IMAGE, overrides: SMALL })).data;
  await until(() => new Ledger(mocked.context).get(prompt_id));
  expect(new Ledger(context).get(prompt_id)).toBeUndefined();
});
