// The editing tools, judged by the bytes that they leave.
import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/base/hash.ts";
import { placeAt } from "../../src/features/editing/place.ts";
import { saveText } from "../../src/features/editing/save.ts";
import { SMALL, setup, TEXT_TO_IMAGE } from "../runs/setup.ts";
import { scratch } from "../support/scratch.ts";
import { nodeOf, plain, promptOf } from "../workflow/edit/fixtures.ts";
import { overlaps } from "../workflow/edit/invariants.ts";
import { randomOperation, seeded } from "../workflow/edit/random-edits.ts";

const steps = (value) => ({ op: "set", node: "3", values: { steps: value } });

async function withFile(content = plain()) {
  const product = await setup();
  const path = product.put("w.json", content);
  const edit = (...operations) => product.call("edit_workflow", { workflow_ref: path, operations });
  const text = () => readFileSync(path, "utf8");
  return { ...product, path, edit, text, read: () => JSON.parse(text().replace("\uFEFF", "")) };
}

test("a LoRA takes over every user of the model, moves no node, and runs", async () => {
  const { call, mock, path, read } = await withFile();
  const values = { lora_name: "styles/ink.safetensors" };
  await call("insert_node", { workflow_ref: path, node_class: "LoraLoader", values });
  for (const { id, pos } of plain().nodes) expect(nodeOf(read(), id).pos).toEqual(pos);
  expect(overlaps(read())).toEqual([]);
  await call("workflow_run", { workflow_ref: path, overrides: SMALL });
  const { prompt } = mock.submitted[0];
  const sources = [prompt[3].inputs.model, prompt[6].inputs.clip, prompt[7].inputs.clip];
  expect(sources.map(([id]) => prompt[id].class_type)).toEqual(Array(3).fill("LoraLoader"));
});

test("one bad operation changes nothing, and an edit that breaks a run says so", async () => {
  const { call, edit, path, text } = await withFile();
  const before = text();
  expect((await edit(steps(5), { op: "remove", node: "99" })).text).toContain("Operation 2");
  expect((await call("connect_nodes", { workflow_ref: path, source: "5", target: "9" })).isError).toBe(true);
  expect(text()).toBe(before);
  expect((await call("remove_node", { workflow_ref: path, node: "5" })).text).toContain("A run would now fail");
});

test("a BOM, line ends, indentation, unknown keys and a 64-bit seed all stay", async () => {
  const json = JSON.stringify({ ...plain(), ours: { big: "BIG" } }, null, "\t").replace(
    '"BIG"',
    "18446744073709551615",
  );
  const before = `\uFEFF${json}\n`.replaceAll("\n", "\r\n");
  const { edit, text } = await withFile(before);
  await edit(steps(33));
  expect(text()).toBe(before.replace(/("randomize",\s+)20/, "$133").replace('"steps": 20', '"steps": 33'));
});

test("undo gives back each earlier file byte for byte, from another process too", async () => {
  const { another, edit, mock, path, read, text } = await withFile();
  const { call, context } = await another();
  const [random, catalogue] = [seeded(7), await context.comfy.catalogue.all()];
  const history = [text()];
  while (history.length < 15) {
    await edit(randomOperation(read(), catalogue, random));
    if (text() !== history.at(-1)) history.push(text());
  }
  for (const earlier of history.slice(0, -1).reverse()) {
    await call("edit_workflow", { workflow_ref: path, operations: [{ op: "undo" }] });
    expect(text()).toBe(earlier);
  }
  expect(mock.submitted).toEqual([]);
});

test("undo never discards what the user saved since", async () => {
  const { edit, path, text } = await withFile();
  await edit(steps(5));
  const theirs = `${text()} `;
  writeFileSync(path, theirs);
  expect((await edit({ op: "undo" })).isError).toBe(true);
  expect(text()).toBe(theirs);
});

test("a file that changes between reading and writing is not overwritten", async () => {
  const { edit, mock, path, text } = await withFile();
  const theirs = JSON.stringify({ ...plain(), theirs: true });
  const get = mock.nodes.get.bind(mock.nodes);
  mock.nodes.get = (name) => {
    writeFileSync(path, theirs);
    return get(name);
  };
  expect((await edit(steps(5))).text).toContain("changed while");
  expect(text()).toBe(theirs);
});

test("edits that are sent at once all land", async () => {
  const { edit, read } = await withFile();
  await Promise.all([3, 4, 5, 6].map((id) => edit({ op: "set", node: `${id}`, title: `T${id}` })));
  expect([3, 4, 5, 6].map((id) => nodeOf(read(), id).title)).toEqual(["T3", "T4", "T5", "T6"]);
});

test("a server's workflow changes only with overwrite, and save_as copies it", async () => {
  const { call, mock } = await setup();
  const saved = (name) => mock.userData.text(`workflows/${name}.json`);
  const before = saved("text-to-image");
  const edit = (more) => call("edit_workflow", { workflow_ref: TEXT_TO_IMAGE, operations: [steps(5)], ...more });
  await edit();
  await edit({ save_as: "server:image-to-image" });
  await edit({ save_as: "server:d/b" });
  expect(saved("text-to-image")).toBe(before);
  expect(saved("image-to-image")).toContain("LoadImage");
  expect(promptOf(JSON.parse(saved("d/b")))[3].inputs.steps).toBe(5);
  await edit({ overwrite: true });
  expect(promptOf(JSON.parse(saved("text-to-image")))[3].inputs.steps).toBe(5);
});

test("an API graph saved to the server has a layout, and converts back equal", async () => {
  const graph = promptOf(plain());
  const { call, mock, path } = await withFile(graph);
  await call("save_workflow", { workflow_ref: path, output_file_name: "server:laid-out" });
  const document = JSON.parse(mock.userData.text("workflows/laid-out.json"));
  expect(overlaps(document)).toEqual([]);
  expect(promptOf(document)).toEqual(graph);
});

test("a clone is in API format with its overrides, replaces nothing unasked, and stays in the workspace", async () => {
  const { call, workspace } = await setup();
  const save = (seed, more) =>
    call("save_workflow", { workflow_ref: TEXT_TO_IMAGE, overrides: { seed }, output_file_name: "c.json", ...more });
  const seed = () => JSON.parse(readFileSync(join(workspace, "c.json"), "utf8"))[3].inputs.seed;
  const { data } = await save(1);
  expect(data.editable_inputs).toContainEqual(expect.objectContaining({ path: "seed", value_preview: 1 }));
  await save(2);
  expect(seed()).toBe(1);
  await save(3, { overwrite: true });
  expect(seed()).toBe(3);
  const outside = scratch();
  await save(4, { output_file_name: join(outside, "c.json") });
  expect(readdirSync(outside)).toEqual([]);
});

test("list_connections gives roles, ports and types", async () => {
  const { text } = await (await setup()).call("list_connections", { workflow_ref: TEXT_TO_IMAGE });
  for (const part of ["KSampler", "positive", "CONDITIONING"]) expect(text).toContain(part);
});

test("undo history that is stored under the server's address as typed still opens, beneath newer steps", async () => {
  const { call, context, mock } = await setup();
  const saved = () => mock.userData.text("workflows/text-to-image.json");
  const [now, before] = [saved(), JSON.stringify({ ...plain(), revision: 41 })];
  expect(context.comfy.server.key).not.toBe(mock.url);
  const folder = context.state.path("undo", sha256(`${mock.url}  ${TEXT_TO_IMAGE}`).slice(0, 32));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `000000001-${sha256(now)}`), before);

  const edit = (operation) =>
    call("edit_workflow", { workflow_ref: TEXT_TO_IMAGE, operations: [operation], overwrite: true });
  await edit(steps(5));
  expect(saved()).not.toBe(now);
  for (const expected of [now, before]) {
    await edit({ op: "undo" });
    expect(saved()).toBe(expected);
  }
});

test("after a write that failed there is nothing to undo", async () => {
  const { context, edit, path, text } = await withFile();
  const before = text();
  const full = { ...(await placeAt(path, context)), write: () => Promise.reject(new Error("no room")) };
  await expect(saveText(full, "{}", { overwrite: true }, context)).rejects.toThrow("no room");
  expect((await edit({ op: "undo" })).data.code).toBe("not_found");
  expect(text()).toBe(before);
});

test("a problem that moves into a subgraph with its node is not a new one", async () => {
  const { edit } = await withFile();
  const broken = await edit({ op: "disconnect", target: "3.model" });
  expect(broken.data.problems).toHaveLength(1);
  const { data } = await edit({ op: "pack", nodes: ["3", "8"] });
  expect([data.problems, data.earlier_problems]).toEqual([[], 1]);
});
