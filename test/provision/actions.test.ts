// The nine actions of list_packs.
import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mockManager } from "../../src/mock/manager.ts";
import { node, setup } from "../runs/setup.ts";
import { mockRegistry } from "../support/registry.ts";
import { scratch } from "../support/scratch.ts";

const GLOW = { input: { required: { radius: ["INT", { default: 3 }] } }, output_node: true };
const graph = { 1: node("Glow", { radius: 3 }) };

async function withActions(options) {
  const product = await setup(options);
  return { ...product, act: (action, args) => product.call("list_packs", { action, ...args }) };
}

test("every listed pack and skill can be read, and no name leads elsewhere", async () => {
  const { act } = await withActions();
  const [{ packs }, { skills }] = [(await act("list")).data, (await act("skill_list")).data];
  expect(packs.length).toBeGreaterThanOrEqual(20);
  expect(skills.length).toBeGreaterThanOrEqual(15);
  for (const { name } of packs) expect(JSON.parse((await act("read_workflow", { name })).text).nodes).not.toBeEmpty();
  for (const { name } of skills) expect((await act("skill_read", { name })).text).toContain("#");
  for (const action of ["read_workflow", "skill_read"]) {
    expect((await act(action, { name: "../../package" })).text).not.toContain("bug");
    expect((await act(action, { name: "../../package" })).isError).toBe(true);
  }
});

test("a pack's example is listed, and runs by that name", async () => {
  const { act, call, mock } = await withActions();
  mock.packTemplates.write("glow/soft light.json", mock.userData.text("workflows/text-to-image.json"));
  expect((await act("list_templates")).data.templates).toEqual({ glow: ["soft light"] });
  await call("workflow_run", { workflow_ref: "template:glow/soft light", set: ["steps=1"] });
  expect(mock.submitted[0].prompt[3].inputs.steps).toBe(1);
});

test.each([
  [{ workflow_ref: "text-to-image" }, "local"],
  [{ workflow_ref: "template:default/api_dall_e_3" }, "api"],
  [{ graph }, "unknown"],
  [{ graph: JSON.stringify(graph) }, "unknown"],
])("check_runtime of %j is %s", async (args, runtime) => {
  expect((await (await withActions()).act("check_runtime", args)).data.runtime).toBe(runtime);
});

test("extract_deps installs nothing, and install_deps installs what it named", async () => {
  const manager = mockManager({
    dialect: "v4",
    packs: [{ id: "glow", repository: "acme/glow", classes: { Glow: GLOW } }],
  });
  const registry = mockRegistry([{ id: "glow", versions: [{ version: "1.0.0" }] }]);
  const { act, mock } = await withActions({
    mock: { plugins: [manager.plugin] },
    env: { COMFYUI_REGISTRY_URL: registry.url },
    caller: { approve: async () => "yes" },
  });
  const workflow = { ...graph, 2: node("Nobodys", {}) };
  const { data } = await act("extract_deps", { workflow });
  expect(data).toMatchObject({ packs: [{ id: "glow", state: "missing" }], unresolved: ["Nobodys"] });
  expect(manager.installed).toEqual({});
  expect((await act("install_deps", { workflow })).text).toContain("No pack was found for: Nobodys");
  expect(mock.nodes.names()).toContain("Glow");
});

test("an API export names its packs too", async () => {
  const workflow = { 1: { ...graph[1], _meta: { cnr_id: "glow", ver: "1.0.0" } } };
  const { data } = await (await withActions()).act("extract_deps", { workflow });
  expect(data.packs).toMatchObject([{ id: "glow", state: "missing" }]);
});

test("a skill is made from the Registry, cached, and rebuilt on refresh", async () => {
  const registry = mockRegistry([{ id: "glow", versions: [{ version: "1.0.0", classes: ["Glow"] }] }]);
  const cache = scratch();
  const { act } = await withActions({ env: { COMFYUI_REGISTRY_URL: registry.url, COMFYUI_SKILL_CACHE_DIR: cache } });
  expect((await act("generate_skill", { source: "glow" })).text).toContain("Glow");
  registry.packs[0].versions.push({ version: "2.0.0", classes: ["Shine"] });
  expect((await act("generate_skill", { source: "glow" })).text).not.toContain("Shine");
  await act("generate_skill", { source: "glow", refresh: true });
  expect(readFileSync(join(cache, "glow", "SKILL.md"), "utf8")).toContain("Shine");
});

test("an installed pack gets a skill offline; the user's own file is kept, and other folders need the person's consent", async () => {
  let answer = "unreachable";
  const { act, mock, workspace } = await withActions({ caller: { approve: async () => answer } });
  mock.nodes.add("Glow", { ...GLOW, python_module: "custom_nodes.glow" });
  writeFileSync(join(workspace, "SKILL.md"), "mine");
  const { data } = await act("generate_skill", { source: "https://github.com/acme/glow", install_in: "." });
  expect(readFileSync(join(workspace, "SKILL.md"), "utf8")).toContain("radius");
  expect(readFileSync(data.kept, "utf8")).toBe("mine");

  const elsewhere = scratch();
  const request = { source: "glow", install_in: elsewhere };
  expect((await act("generate_skill", request)).data.code).toBe("needs_consent");
  expect(readdirSync(elsewhere)).toEqual([]);
  answer = "yes";
  await act("generate_skill", request);
  expect(existsSync(join(elsewhere, "SKILL.md"))).toBe(true);
});
