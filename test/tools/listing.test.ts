import { expect, test } from "bun:test";
import { connect, easel, mockComfy, scratchEnv } from "../support/easel.ts";

const NAMES = {
  core: "status discover_workflows get_workflow workflow_run wait_for_workflow interrupt_workflow show_output upload_image list_models inspect_node logs",
  edit: "save_workflow edit_workflow connect_nodes insert_node remove_node list_connections",
  canvas: "canvas ask_user",
  provision: "list_packs apply_manifest find_models download_model",
  install: "environment env_checkpoint find_extensions manage_extension process",
};
/** What every provider accepts. */
const KEYWORDS = ["type", "description", "properties", "required", "items", "enum"];

const full = (names) =>
  names
    .split(" ")
    .map((name) => `comfyui_${name}`)
    .sort();
const namesOf = (tools) => tools.map(({ name }) => name).sort();
const bytes = (value) => Buffer.byteLength(JSON.stringify(value));

async function listed(COMFYUI_TOOLS = "") {
  const { client, call } = await connect(scratchEnv(undefined, { MOCK: "true", COMFYUI_TOOLS }));
  return { call, tools: (await client.listTools()).tools };
}

function check(schema, isTop = false) {
  expect(KEYWORDS).toEqual(expect.arrayContaining(Object.keys(schema)));
  expect(schema.type).toBeString();
  if (schema.type === "array") check(schema.items);
  if (isTop) expect(schema.properties).toBeObject();
  else if (schema.properties)
    expect([schema.type, Object.keys(schema.properties).length > 0]).toEqual(["object", true]);
  for (const [name, property] of Object.entries(schema.properties ?? {})) {
    const { type, properties } = property.items ?? property;
    if (type === "object" && !properties)
      expect(schema.properties).toHaveProperty(name === "overrides" ? "set" : "json_args");
    check(property);
  }
}

test("all tools fit their budget, with annotations and schemas that no provider refuses", async () => {
  const { tools } = await listed();
  expect(namesOf(tools)).toEqual(full(Object.values(NAMES).join(" ")));
  expect(bytes(tools)).toBeLessThanOrEqual(22_000);
  for (const { annotations, inputSchema } of tools) {
    expect(annotations.readOnlyHint ?? annotations.destructiveHint).toBeBoolean();
    check(inputSchema, true);
  }
});

test("a tool that is switched off is neither listed nor callable, and status says so", async () => {
  const { tools, call } = await listed("core");
  expect(namesOf(tools)).toEqual(full(NAMES.core));
  expect(bytes(tools)).toBeLessThanOrEqual(9000);
  expect(await call("process", { action: "free_memory" })).toMatchObject({
    isError: true,
    text: expect.stringContaining("switched off"),
  });
  expect((await call("status")).text).toMatch(/Switched off.*download_model/);
});

test.each([
  ["canvas -ask_user", "status canvas"],
  ["-core,-edit,-provision,-install,-comfyui_canvas", "status ask_user"],
  ["logs, Comfyui_Logs", "status logs"],
  ["lgos", "status"],
])("COMFYUI_TOOLS=%s leaves %s", async (setting, names) => {
  expect(namesOf((await listed(setting)).tools)).toEqual(full(names));
});

test("a wrong argument does nothing, and every fault is named at once", async () => {
  const mock = await mockComfy();
  const { call } = await easel(mock.url);
  const reply = await call("workflow_run", { workflow_ref: "text-to-image", overides: {}, timeout: "soon" });
  expect(reply.text).toMatch(/"overides" is not an argument; it takes overrides.*\ntimeout/s);
  expect(mock.requests).toEqual([]);
});

test("other servers' argument names work, and null means left out", async () => {
  const mock = await mockComfy();
  await (await easel(mock.url)).call("workflow_run", { workflow_id: "text-to-image", set: ["steps=2"], sweep: null });
  expect(mock.submitted[0].prompt[3].inputs.steps).toBe(2);
});

test("a client whose maps arrive empty gives them as json_args", async () => {
  const mock = await mockComfy();
  const { call } = await easel(mock.url);
  const values = { values: {}, properties: {}, labels: {}, inputs: {}, json_args: '{"values":{"steps":3}}' };
  await call("edit_workflow", {
    workflow_ref: "text-to-image",
    save_as: "a.json",
    operations: [{ op: "set", node: "3", ...values }],
  });
  const run = { workflow_ref: "a.json", overrides: {}, sweep: {}, rows: [], json_args: '{"sweep":{"cfg":[2,5]}}' };
  for (const fault of [{ sweep: { seed: [1] } }, { json_args: "cfg=2" }, { json_args: '{"cfg":2}' }])
    expect((await call("workflow_run", { ...run, ...fault })).text).toStartWith("Nothing was done.");
  await call("workflow_run", run);
  expect(mock.submitted.map(({ prompt }) => prompt[3].inputs)).toMatchObject([
    { steps: 3, cfg: 2 },
    { steps: 3, cfg: 5 },
  ]);
});

test("an error stays under 2 kB, however long the input", async () => {
  const args = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`ключ${n}`.repeat(50), 1]));
  const reply = await (await easel()).call("list_models", args);
  expect(reply.isError).toBe(true);
  expect(Buffer.byteLength(reply.text)).toBeLessThanOrEqual(2000);
});

test("structured content is sent only when asked for, with 64-bit seeds as text", async () => {
  const args = { workflow_ref: "text-to-image", set: ["seed=18446744073709551615", "steps=1"], max_images: 0 };
  const run = async (env) =>
    (await connect(scratchEnv(undefined, { MOCK: "true", ...env }))).call("workflow_run", args);
  expect((await run({})).structuredContent).toBeUndefined();
  const { structuredContent } = await run({ COMFYUI_STRUCTURED_OUTPUT: "true" });
  expect(structuredContent.seeds[0].value).toBe("18446744073709551615");
});
