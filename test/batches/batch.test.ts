import { expect, spyOn, test } from "bun:test";
import { mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { colourImage, IMAGE_TO_IMAGE, node, SMALL, saved, solid } from "../runs/setup.ts";
import { testUnlessWine } from "../support/needs.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { colours, FLAT, filesIn, INVERT, promptIn, setupBatch, tableIn } from "./setup.ts";

/** A node that fails for the values that `fails` picks. */
function fragile(mock, fails) {
  const input = { required: { image: ["IMAGE"], n: ["INT", { default: 0 }] } };
  mock.nodes.add("Fragile", { input, output: ["IMAGE"] }, ({ inputs }) => {
    if (fails(inputs.n)) throw new Error(`cannot take ${inputs.n}`);
    return { values: [inputs.image] };
  });
  return { 1: colourImage(0), 2: node("Fragile", { image: ["1", 0], n: 0 }), 3: saved("2") };
}

test("a folder's pictures keep their names, with captions, and the rest is counted", async () => {
  const { call, put, saved, out, mock } = await setupBatch();
  for (const [index, name] of ["b 10", "b 2", "кот"].entries()) {
    put(`photos/${name}.png`, solid([index, 0, 0], 64));
    put(`photos/${name}.txt`, `\uFEFFof ${name}\r\n`);
  }
  for (const name of ["._b 2.png", "notes.pdf", "fake.png", "more/x.png"]) put(`photos/${name}`, "no picture");
  const overrides = { prompt: "{{caption}}, oil", steps: 1 };
  const reply = await call("workflow_run", {
    workflow_ref: IMAGE_TO_IMAGE,
    overrides,
    each: "photos",
    output_dir: "out",
  });
  expect(reply.data).toMatchObject({
    status: "succeeded",
    passed_over: { hidden: { count: 1 }, not_media: { count: 2 }, folder: { count: 1 } },
  });
  expect(reply.images).toHaveLength(1);
  expect(saved()).toEqual(["b 10.png", "b 2.png", "results.csv", "кот.png"]);
  const sent = mock.submitted.map(({ prompt }) => JSON.stringify(prompt));
  expect(sent.map((prompt) => /"of (.*?), oil"/.exec(prompt)[1])).toEqual(["b 2", "b 10", "кот"]);
  expect(JSON.stringify(promptIn(out("b 2.png")))).toContain('"b 2.png"');
});

test("a file that every row uses is uploaded once, under the name that the server gave it", async () => {
  const { batch, put, mock, sent, uploads } = await setupBatch();
  mock.files.input.write("style.png", solid([1, 1, 1]));
  put("style.png", solid([9, 9, 9]));
  const rows = ["a", "b", "c"].map((filename_prefix) => ({ filename_prefix }));
  expect((await batch(INVERT, { rows, overrides: { image: "style.png" } })).data.status).toBe("succeeded");
  expect(uploads()).toBe(1);
  expect(sent(1).map(({ image }) => mock.files.input.read(image))).toEqual(Array(3).fill(solid([9, 9, 9])));
});

test("a file that every row uses is uploaded again if the server loses it", async () => {
  const { batch, put, mock, uploads, context, saved } = await setupBatch();
  put("style.png", solid([9, 9, 9]));
  const rows = Array.from({ length: 12 }, (_, at) => ({ filename_prefix: `r${at}` }));
  context.comfy.tracker.once("ended", () => mock.files.input.delete("style.png"));
  const { text } = await batch(INVERT, { rows, overrides: { image: "style.png" } });
  expect([uploads(), saved().includes("12.png"), text]).toEqual([2, true, expect.not.stringContaining("refused")]);
});

test("a glob keeps its folders, and results beside the inputs are not taken for inputs", async () => {
  const { batch, put, workspace, mock } = await setupBatch();
  put("in/a/x.png", solid([1, 0, 0]));
  put("in/b/x.png", solid([2, 0, 0]));
  for (const _ of [1, 2]) await batch(INVERT, { each: "in/**/*.png", output_dir: "in" });
  expect(filesIn(join(workspace, "in"))).toEqual(["a/x (2).png", "a/x.png", "b/x (2).png", "b/x.png", "results.csv"]);
  expect(readFileSync(join(workspace, "in/a/x.png"))).toEqual(Buffer.from(solid([1, 0, 0])));
  expect(new Set(mock.submitted.map(({ prompt }) => prompt[1].inputs.image)).size).toBe(2);
  expect(mock.submitted).toHaveLength(2);
});

test("the same call does only what is missing or changed, and loses nothing", async () => {
  const { batch, put, out, saved, sent, colourOf, workspace } = await setupBatch();
  const run = (text) => batch(FLAT, { each: put("t.csv", `name,color\n${text}`) });
  await run("a,1\nb,2\nc,3\nd,4");
  expect((await run("a,1\nb,2\nc,3\nd,4")).text).toContain("4 of 4 done (4 of them before)");
  rmSync(out("a.png"));
  put("out/d.png", "retouched");
  await run("new,9\nc,3\na,1\nb,20\nd,40");
  expect(sent(1).map(({ color }) => color)).toEqual([1, 2, 3, 4, 9, 1, 20, 40]);
  expect(saved()).toEqual(["a.png", "b.png", "c.png", "d (2).png", "d.png", "new.png", "results.csv"]);
  expect(["a.png", "b.png", "d (2).png"].map(colourOf)).toEqual([1, 20, 40]);
  expect(readFileSync(out("d.png"), "utf8")).toBe("retouched");
  const [aside] = filesIn(join(workspace, "comfyui"));
  expect(promptIn(join(workspace, "comfyui", aside))[1].inputs.color).toBe(2);
});

test("a changed workflow runs every row again", async () => {
  const { batch, mock, saved: files } = await setupBatch();
  await batch(FLAT, { rows: colours(2) });
  await batch({ ...FLAT, 1: colourImage(0, 2) }, { rows: colours(2) });
  expect(mock.submitted).toHaveLength(4);
  expect(files()).toEqual(["c1.png", "c1_2.png", "c2.png", "c2_2.png", "results.csv"]);
});

test("names stay inside the folder, and nothing of the user's is overwritten", async () => {
  const { batch, put, out, saved } = await setupBatch();
  put("out/fox.png", "mine");
  put("out/results.csv", "mine");
  const names = ["fox", "../../up", "CON", "a:b?", "twin", "Twin.png", "=1+1"];
  await batch(FLAT, { rows: names.map((name, color) => ({ name, color })) });
  const files = ["=1+1", "Twin (2)", "_CON", "__.._up", "a_b_", "fox (2)", "fox", "twin"].map((name) => `${name}.png`);
  expect(saved()).toEqual([...files, "results (2).csv", "results.csv"].sort());
  for (const name of ["fox.png", "results.csv"]) expect(readFileSync(out(name), "utf8")).toBe("mine");
  expect(tableIn(out("results (2).csv")).at(-1)).toMatchObject({ name: "'=1+1", files: "'=1+1.png", status: "done" });

  for (const more of [{ output_name: "../{{name}}" }, { output_name: "{{colour}}" }, { output_dir: scratch() }])
    for (const rows of [colours(1), undefined]) expect((await batch(FLAT, { rows, ...more })).isError).toBe(true);
});

testUnlessWine("symlinks")("a name does not lead out of the folder through a link", async () => {
  const { batch, out } = await setupBatch();
  const elsewhere = scratch();
  mkdirSync(out());
  symlinkSync(elsewhere, out("link"), "junction");
  await batch(FLAT, { output_name: "link/x" });
  expect(filesIn(elsewhere)).toEqual([]);
});

test("a single run and a sweep take a folder and a name too", async () => {
  const { run, saved } = await setupBatch();
  for (const cfg of [1, 2]) await run({ seed: 7, cfg }, { output_dir: "out", output_name: "fox/{seed}.png" });
  await run({ seed: 7 }, { output_dir: "out", output_name: "s", sweep: { cfg: [3, 4.5] } });
  expect(saved()).toEqual(["fox/7 (2).png", "fox/7.png", "s_cfg-3.png", "s_cfg-4.5.png"]);
});

test("each row has its own seed, which its sweep's cells share and results.csv gives", async () => {
  const { run, results, mock, out } = await setupBatch();
  const more = { rows: [{ prompt: "a" }, { prompt: "a" }], output_dir: "out", output_name: "{{row}}-{{seed}}" };
  await run({}, { ...more, sweep: { cfg: [3, 4] } });
  const seeds = results().map(({ seed }) => seed);
  expect([seeds[0] === seeds[1], seeds[1] === seeds[2], seeds[2] === seeds[3]]).toEqual([true, false, true]);
  expect(results()[3].files).toBe(`2-${seeds[3]}_cfg-4.png`);
  expect(JSON.stringify(promptIn(out(results()[3].files)))).toContain(`"seed":${seeds[3]}`);
  await run({}, { ...more, sweep: { cfg: [3, 4, 5] } });
  expect(mock.submitted).toHaveLength(6);
});

test("a seed that counts takes a step for each row, with or without a sweep", async () => {
  const { runGraph, mock, sent } = await setupBatch();
  const graph = JSON.parse(mock.userData.text("workflows/text-to-image.json"));
  graph.nodes.find(({ id }) => id === 3).widgets_values.splice(0, 2, 7, "increment");
  const more = { rows: [{ prompt: "a" }, { prompt: "b" }], overrides: SMALL, max_images: 0 };
  await runGraph(graph, { ...more, sweep: { cfg: [3, 4] }, output_dir: "swept" });
  await runGraph(graph, more);
  expect(sent(3).map(({ seed }) => seed)).toEqual([7, 7, 8, 8, 7, 8]);
});

test("batches and sweeps load each model once", async () => {
  const { run, mock } = await setupBatch();
  const models = ["a.safetensors", "b.safetensors"];
  mock.models.checkpoints.push(...models);
  const loaded = () =>
    mock.submitted.splice(0).map(({ prompt }) => /"(\w)\.safetensors/.exec(JSON.stringify(prompt))[1]);
  await run({}, { rows: [0, 1, 0, 1].map((at) => ({ checkpoint: models[at] })) });
  expect(loaded().join("")).toBe("aabb");
  const { data } = await run({}, { sweep: { cfg: [3, 4], checkpoint: models } });
  expect(loaded().join("")).toBe("aabb");
  expect(data.runs.map(({ values }) => values.checkpoint)).toEqual([...models, ...models]);
});

test("every row is checked before the first is queued, and a dry run queues nothing", async () => {
  const { run, mock, put } = await setupBatch();
  const refusal = async (text, overrides) => (await run(overrides, { each: put("t.csv", text) })).text;
  expect(await refusal("prompt,cfg\na,1\nb,700")).toMatch(/line 3: .*700/);
  expect(await refusal("prompt,sede\na,1")).toMatch(/Column "sede".*Did you mean "seed"/);
  expect(await refusal("seed\n1", { prompt: "{{animal}}" })).toContain("no column for {{animal}}");
  expect(await refusal("prompt,api_key\na,b")).toContain("secret");
  expect(await refusal("prompt\n")).toContain("nothing");
  const { data } = await run(
    { prompt: "a {{Animal}}" },
    { rows: [{ animal: "fox" }, { animal: "{{x}}" }], dry_run: true },
  );
  expect(data.first.map(({ values }) => values.prompt)).toEqual(["a fox", "a {{x}}"]);
  expect(mock.submitted).toEqual([]);
});

test("a failing row stops no other, and is tried again by the same call", async () => {
  const { batch, mock, results, sent } = await setupBatch();
  let isMended = false;
  const graph = fragile(mock, (n) => !isMended && n % 2 === 0);
  const rows = [1, 2, 3, 4, 5].map((n) => ({ n }));
  const reply = await batch(graph, { rows });
  expect(reply).toMatchObject({ isError: true, data: { done: 3, failures: [{ count: 2, where: "row 2" }] } });
  expect(results()[3]).toMatchObject({ status: "failed", files: "", error: expect.stringContaining("cannot take 4") });
  isMended = true;
  expect((await batch(graph, { rows })).data).toMatchObject({ status: "succeeded", done: 5 });
  expect(sent(2).map(({ n }) => n)).toEqual([1, 2, 3, 4, 5, 2, 4]);
});

test("a run of failures with one cause stops the batch, and the same call gets past them", async () => {
  const { batch, mock } = await setupBatch();
  const graph = fragile(mock, (n) => n < 5);
  const rows = Array.from({ length: 40 }, (_, n) => ({ n }));
  const { data } = await batch(graph, { rows });
  expect(data).toMatchObject({ status: "failed", failed: 5, reason: expect.stringContaining("in a row") });
  expect(data.left).toBeGreaterThan(20);
  expect((await batch(graph, { rows })).data).toMatchObject({ done: 35, failed: 5, left: 0 });
});

test("the queue stays short; another process stops the batch by a short id, and it goes on later", async () => {
  const { batch, mock, another, saved, call } = await setupBatch({ mock: { faults: { hold: true } } });
  const { data } = await batch(FLAT, { rows: colours(6), await: false });
  await until(() => mock.submitted.length === 2);
  expect((await batch(FLAT, { rows: colours(6), timeout: 0 })).data).toMatchObject({ status: "running", left: 6 });
  expect((await batch(FLAT, { rows: colours(7), timeout: 0 })).data.code).toBe("busy");
  const stopped = await (await another()).call("interrupt_workflow", { prompt_id: data.prompt_id.slice(0, 8) });
  expect(stopped.data).toMatchObject({ status: "cancelled", done: 0, failed: 0, left: 6 });
  expect(mock.submitted).toHaveLength(2);

  await batch(FLAT, { rows: colours(6), await: false });
  await until(() => mock.submitted.length === 4);
  expect((await call("interrupt_workflow")).data.status).toBe("cancelled");
  mock.faults.hold = false;
  await batch(FLAT, { rows: colours(6), await: false });
  expect((await call("wait_for_workflow", { prompt_id: "last" })).data).toMatchObject({ status: "succeeded", done: 6 });
  expect((await call("show_output", { prompt_id: data.prompt_id })).images).toHaveLength(1);
  expect(saved()).toHaveLength(7);
});

test("a bad row far down a long list is found before anything is queued", async () => {
  const { batch, mock } = await setupBatch();
  const reply = await batch(FLAT, { rows: [...colours(2100), { color: -1 }], timeout: 600 });
  expect(reply).toMatchObject({ isError: true, text: expect.stringContaining("row 2101") });
  expect(mock.submitted).toEqual([]);
});

test("no query that is made for each row reads all the rows", async () => {
  const { batch, context } = await setupBatch();
  const { database } = context.state;
  const [reads, writes] = [spyOn(database, "all"), spyOn(database, "run")];
  const rows = colours(40);
  expect((await batch(FLAT, { rows, timeout: 600 })).data.done).toBe(rows.length);
  const bySql = Map.groupBy([...reads.mock.calls, ...writes.mock.calls], ([sql]) => sql);
  const ofEachRow = [...bySql.values()].filter((calls) => calls.length >= rows.length).map(([call]) => call);
  const steps = ofEachRow.flatMap(([sql, ...values]) => database.all(`EXPLAIN QUERY PLAN ${sql}`, ...values));
  expect(steps.some(({ detail }) => detail.includes("batch_runs"))).toBe(true);
  expect(steps.filter(({ detail }) => /^SCAN|\((batch|list)=\?\)/.test(detail))).toEqual([]);
});

test("quick rows that are sent side by side run once each, and a stop leaves none in the queue", async () => {
  const { batch, mock, call, colourOf } = await setupBatch();
  const rows = colours(120);
  await batch(FLAT, { rows, await: false });
  await until(() => mock.submitted.length > 20);
  mock.faults.hold = true;
  await until(() => mock.queue.running || mock.submitted.length === rows.length);
  await call("interrupt_workflow");
  await mock.queue.idle();
  const before = mock.submitted.length;
  const { data } = await batch(FLAT, { rows, dry_run: true });
  mock.faults.hold = false;
  expect((await batch(FLAT, { rows, timeout: 600 })).data).toMatchObject({ status: "succeeded", done: 120 });
  expect(mock.submitted.length - before).toBe(data.left);
  expect(rows.map(({ name }) => colourOf(`${name}.png`))).toEqual(rows.map(({ color }) => color));
});

test("a job that ComfyUI loses in a restart is sent again, unless it may have been paid for", async () => {
  const env = { COMFY_PARTNER_API_KEY: "partner-key" };
  const { call, mock } = await setupBatch({ env, caller: { approve: async () => "yes" } });
  for (const [workflow_ref, done] of [
    ["template:default", 1],
    ["template:api_dall_e_3", 0],
  ]) {
    mock.faults.hold = true;
    const { data } = await call("workflow_run", { workflow_ref, rows: [{ prompt: "a" }], await: false });
    await until(() => mock.queue.running);
    mock.restart();
    mock.faults.hold = false;
    expect((await call("wait_for_workflow", { prompt_id: data.prompt_id })).data).toMatchObject({ done, left: 0 });
    expect(mock.submitted.splice(0)).toHaveLength(1 + done);
  }
});

test("a paid batch is agreed to as a whole, for the rows that are left", async () => {
  const { call, mock } = await setupBatch({
    env: { COMFYUI_MAX_SPEND_USD: "5", COMFY_PARTNER_API_KEY: "partner-key" },
  });
  const run = (prompts, confirm) =>
    call("workflow_run", {
      workflow_ref: "template:api_dall_e_3",
      rows: prompts.map((prompt) => ({ prompt })),
      output_dir: "out",
      confirm,
    });
  const one = (await call("workflow_run", { workflow_ref: "template:api_dall_e_3", dry_run: true })).data;
  const { data } = await run(["a", "b", "c"]);
  expect(data.plan).toContain("Queue 3 runs");
  expect(data.plan).toContain(`$${(one.cost.usd.max * 3).toFixed(2)}`);
  expect((await run(["a", "b", "x"], data.token)).data.code).toBe("needs_consent");
  expect(mock.submitted).toEqual([]);
  const { token } = (await run(["a", "b", "c"])).data;
  expect((await run(["a", "b", "c"], token)).data).toMatchObject({ status: "succeeded", done: 3 });
  expect((await run(["a", "b", "c", "d"])).data.plan).toContain("Queue 1 run ");
  expect(mock.submitted).toHaveLength(3);
});
