// Arguments in the forms that people and models give them.

import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import * as fc from "fast-check";
import { acceptArguments } from "../../src/tools/accept.ts";
import { loadTools } from "../../src/tools/registry.ts";
import { colourImage, saved, setup, solid } from "../runs/setup.ts";
import { testUnlessWindows } from "../support/needs.ts";

const GRAPH = { 1: colourImage(5), 2: saved("1") };
const setWidth = (width) => ({ op: "set", node: 1, values: { width } });

test.each([
  [{ timeout: "30", overrides: { "1.width": 48 } }],
  [{ overrides: '{"1.width": 48}', dry_run: "False" }],
  [{ overrides: '```json\n{"1.width": 48}\n```' }],
  [{ set: "1.width=48", await: "true" }],
  [{ set: '["1.width=48"]', maxImages: "0" }],
  [{ overrides: { "1.width": 48, seed: null }, sweep: {}, confirm: "", timeout: "" }],
])("a run takes %j", async (args) => {
  const { runGraph, sent } = await setup();
  expect((await runGraph(GRAPH, args)).isError).toBeFalsy();
  expect(sent(1)).toMatchObject([{ width: 48 }]);
});

test("a reference may be in quotes, or a file: address", async () => {
  const { call, put, sent } = await setup();
  const path = put("my graph.json", GRAPH);
  for (const workflow_ref of ['"my graph"', "`my graph.json`", `“${path}”`, pathToFileURL(path).href])
    expect((await call("workflow_run", { workflow_ref })).text).toStartWith("Done");
  expect(sent(1)).toHaveLength(4);
});

test("what could mean two things, or nothing, is refused", async () => {
  const { runGraph, mock } = await setup();
  for (const args of [
    { timeout: "1,5" },
    { dry_run: "maybe" },
    { overrides: "width 5" },
    { dry_run: true, dryRun: false },
  ])
    expect((await runGraph(GRAPH, args)).data.code).toBe("invalid_argument");
  expect(mock.submitted).toEqual([]);
});

test("operations may be JSON text, or one operation alone", async () => {
  const { call, put } = await setup();
  const workflow_ref = put("graph.json", GRAPH);
  const forms = [
    JSON.stringify([setWidth(40)]),
    { ...setWidth(48), op: "Set", title: null },
    [JSON.stringify(setWidth(56))],
  ];
  for (const [index, operations] of forms.entries()) {
    await call("edit_workflow", { workflow_ref, operations });
    expect(JSON.parse(readFileSync(workflow_ref, "utf8"))[1].inputs.width).toBe(40 + index * 8);
  }
});

test("arguments sent as text mean what they mean as JSON, and prompts are never touched", async () => {
  const { input } = (await loadTools()).find(({ name }) => name === "workflow_run");
  const args = fc.record({
    timeout: fc.nat(),
    dry_run: fc.boolean(),
    set: fc.array(fc.string()),
    overrides: fc.record(
      { positive_prompt: fc.string({ unit: fc.constantFrom(..."a \"'`{}[]\n") }) },
      { noNullPrototype: true },
    ),
  });
  fc.assert(
    fc.property(args, (given) => {
      const asText = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, JSON.stringify(value)]));
      expect(acceptArguments(input, asText)).toEqual(given);
      expect(acceptArguments(input, given)).toEqual(given);
    }),
  );
});

test("calls sent together take effect in that order, however the file is named", async () => {
  const { call, put, sent } = await setup();
  const path = put("graph.json", GRAPH);
  await Promise.all([
    call("workflow_run", { workflow_ref: path }),
    call("edit_workflow", { workflow_ref: "graph", operations: [setWidth(40)] }),
    call("workflow_run", { workflow_ref: "./graph.json" }),
    call("edit_workflow", { workflow_ref: path, operations: [setWidth(48)], save_as: "copy" }),
    call("workflow_run", { workflow_ref: "copy.json" }),
  ]);
  expect(
    sent(1)
      .map(({ width }) => width)
      .sort(),
  ).toEqual([32, 40, 48]);
});

test("an edit does not wait for the end of a run before it", async () => {
  const { call, put, mock } = await setup();
  const { promise, resolve } = Promise.withResolvers();
  mock.nodes.add("Waits", { input: {}, output_node: true }, () => promise);
  const workflow_ref = put("graph.json", { ...GRAPH, 3: { class_type: "Waits", inputs: {} } });
  const running = call("workflow_run", { workflow_ref, timeout: 600 });
  await call("edit_workflow", { workflow_ref, operations: [setWidth(40)] });
  resolve({ ui: {} });
  expect((await running).text).toStartWith("Done");
  expect(mock.submitted[0].prompt[1].inputs.width).toBe(32);
});

testUnlessWindows("paths")("a Windows path is refused elsewhere", async () => {
  const { call, put, workspace } = await setup();
  const workflow_ref = put("graph.json", GRAPH);
  for (const output_file_name of ["C:\\Users\\me\\out.json", "d:/out.json", "\\\\nas\\out.json"])
    expect((await call("save_workflow", { workflow_ref, output_file_name })).text).toContain("is a Windows path");
  expect(readdirSync(workspace)).toEqual(["graph.json"]);
});

test.each([
  [{ op: "set", node: "1", values: { image: "pics/red.png" } }],
  [{ op: "set", values: { image: "pics/red.png" } }],
])("an edit uploads the file that it gives a loader: %j", async (operation) => {
  const { call, put, sent, uploads } = await setup();
  const workflow_ref = put("graph.json", { 1: { class_type: "LoadImage", inputs: { image: "x.png" } }, 2: saved("1") });
  put("pics/red.png", solid([255, 0, 0]));
  await call("edit_workflow", { workflow_ref, operations: [operation] });
  expect((await call("workflow_run", { workflow_ref })).text).toStartWith("Done");
  expect([sent(1), uploads()]).toEqual([[{ image: "red.png" }], 1]);
});

test.each([
  ["muted", []],
  ["bypassed", []],
  ["muted", [{ op: "pack", nodes: ["1"], title: "Inner" }]],
])("an edit uploads the file of a %s loader, and leaves it so: %j", async (mode, more) => {
  const { call, put, sent, mock } = await setup();
  const graph = { 1: { class_type: "LoadImage", inputs: { image: "example.png" } }, 2: saved("1") };
  await call("save_workflow", { workflow_ref: put("graph.json", graph), output_file_name: "ui.json", format: "ui" });
  const edit = (...operations) => call("edit_workflow", { workflow_ref: "ui.json", operations });
  mock.files.input.write("red.png", solid([0, 0, 255]));
  put("pics/red.png", solid([255, 0, 0]));
  await edit({ op: "set", node: "1", values: { image: "pics/red.png" }, mode }, ...more);
  expect((await call("workflow_run", { workflow_ref: "ui.json" })).isError).toBe(true);
  await edit({ op: "set", node: more.length ? "3:1" : "1", mode: "active" });
  expect((await call("workflow_run", { workflow_ref: "ui.json" })).text).toStartWith("Done");
  expect(mock.files.input.read(sent(more.length ? "3:1" : 1)[0].image)).toEqual(solid([255, 0, 0]));
});

test("another server's names for a family's pack and skill are understood", async () => {
  const { call } = await setup();
  const pack = await call("get_workflow", { workflow_ref: "pack:krea2-txt2img-manual" });
  expect(pack.text).toContain("pack:krea2-turbo");
  const [theirs, ours] = await Promise.all(
    ["krea2-txt2img", "krea-2"].map((name) => call("list_packs", { action: "skill_read", name })),
  );
  expect([theirs.isError, theirs.text]).toEqual([undefined, ours.text]);
  expect((await call("get_workflow", { workflow_ref: "pack:flux-txt2img" })).data.code).toBe("not_found");
});
