import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { Http } from "../../src/services/comfy/http.ts";
import { readCatalogue } from "../../src/services/comfy/saved-catalogue.ts";
import { fetchCatalogue } from "../../src/services/comfy/whole-catalogue.ts";
import { easel, mockComfy } from "../support/easel.ts";
import { scratch } from "../support/scratch.ts";

const run = { workflow_ref: "server:text-to-image", overrides: { steps: 1, width: 64, height: 64 }, max_images: 0 };
const catalogueRequests = (mock) =>
  mock.requests.map(({ path }) => path).filter((path) => path.includes("object_info"));

test("a run never asks for the whole catalogue, and a second run asks for nothing", async () => {
  const mock = await mockComfy();
  const { call } = await easel(mock.url);
  await call("workflow_run", run);
  const first = catalogueRequests(mock);
  await call("workflow_run", run);
  expect(first).toContain("/api/object_info/KSampler");
  expect(first).not.toContain("/api/object_info");
  expect([catalogueRequests(mock), mock.submitted.length]).toEqual([first, 2]);
});

test("a model and a class that were added after the first read are found", async () => {
  const mock = await mockComfy();
  const { call, workspace } = await easel(mock.url);
  writeFileSync(join(workspace, "new.json"), JSON.stringify({ 1: { class_type: "Late/Node", inputs: { n: 1 } } }));
  await call("workflow_run", run);
  expect((await call("workflow_run", { workflow_ref: "new.json" })).isError).toBe(true);

  mock.models.checkpoints.push("late.safetensors");
  mock.nodes.add("Late/Node", { input: { required: { n: ["INT", {}] } }, output_node: true });
  await call("workflow_run", { ...run, set: ["checkpoint=late.safetensors"] });
  await call("workflow_run", { workflow_ref: "new.json" });
  expect(mock.submitted[1].prompt[4].inputs.ckpt_name).toBe("late.safetensors");
  expect(mock.submitted[2].prompt[1].class_type).toBe("Late/Node");
  expect((await call("inspect_node", { query: "late node" })).text).toStartWith("Late/Node");
});

test("the loaded classes are read once for each life of the server", async () => {
  const mock = await mockComfy();
  const { comfy } = (await easel(mock.url)).context;
  for (const _ of [1, 2]) await comfy.loadedClasses();
  expect(mock.requests.filter(({ path }) => path.endsWith("/object_info"))).toHaveLength(1);
  mock.nodes.add("Later", {});
  mock.restart();
  while (comfy.socket.isOpen) await Bun.sleep(5);
  expect((await comfy.loadedClasses()).has("Later")).toBe(true);
});

test("whatever arrives on the socket, the next job ends normally", async () => {
  const mock = await mockComfy();
  const { call } = await easel(mock.url);
  await call("workflow_run", run);
  const field = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constant("error"));
  const data = fc.oneof(fc.jsonValue(), fc.record({ prompt_id: field, node: field, value: field, max: field }));
  const frames = await fc.sample(fc.tuple(fc.constantFrom("executing", "progress", "status", "error"), data), 500);
  for (const [type, content] of frames) mock.sockets.send(type, content);
  expect((await call("workflow_run", { ...run, set: ["seed=2"] })).data.status).toBe("succeeded");
  expect(mock.files.output.list()).toHaveLength(2);
});

test("a catalogue of several pieces is read whole, and a list that classes repeat is held once", async () => {
  const mock = await mockComfy();
  const names = Array.from({ length: 1000 }, (_, index) => `${index}.safetensors`.padStart(100, "x"));
  for (let index = 0; index < 90; index++)
    mock.nodes.add(`Loader${index}`, { input: { required: { pick: [index === 50 ? names.slice(1) : names] } } });
  const catalogue = await fetchCatalogue(new Http(() => ({ url: mock.url, headers: {}, dialect: "comfyui" })));
  const listOf = (index) => catalogue.get(`Loader${index}`).input.required.pick[0];
  expect([listOf(0), listOf(50), catalogue.has("KSampler")]).toEqual([names, names.slice(1), true]);
  expect(listOf(89)).toBe(listOf(0));
});

test.each(["utf8", "utf16le"])("a saved catalogue of many pieces is read whole, in %s", async (encoding) => {
  const choices = Array.from({ length: 500 }, (_, n) => `папка/модель-${n}.safetensors`);
  const classes = Array.from({ length: 300 }, (_, n) => [`Loader${n}`, { input: { required: { pick: [choices] } } }]);
  const path = join(scratch(), "nodes.json");
  const text = `\uFEFF${JSON.stringify(Object.fromEntries(classes))}`;
  writeFileSync(path, text, encoding);
  expect([...(await readCatalogue(path))]).toEqual(classes);
  writeFileSync(path, text.slice(0, -9), encoding);
  await expect(readCatalogue(path)).rejects.toThrow("is not a node catalogue");
});
