// A mock ComfyUI with node packs whose scripts, in test/hidden-editor/packs, change what the editor sends.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Hono } from "hono";
import { frontendPlugin } from "../../src/mock/frontend.ts";
import { startMock } from "../../src/mock/index.ts";
import { frontendFolder } from "./editor.ts";

const text = ["STRING", { default: "" }];
const number = ["INT", { default: 0, min: 0, max: 2 ** 53 }];

/** The inputs of each class, by pack. The pack `plain` has no script. */
const PACKS = {
  widgets: { AddsWidgets: { text, count: number } },
  computes: {
    FollowsText: { text, names: text, note: text },
    Doubles: { count: number, twice: number },
    Stubborn: { text },
    Substitutes: { ckpt_name: [["other.safetensors"]] },
  },
  hooks: {
    GetsFollower: { text },
    Walks: { count: number },
    Traces: { text },
    "GlobalSeed //Inspire": { value: number },
  },
  queues: { Shouts: { text }, Draws: { text }, Posts: { text }, Uploads: { text } },
  breaks: { Throws: { text }, Marks: { text }, Wrecks: { text }, Hangs: { text } },
  rests: { Rests: { text } },
  harmless: { Coloured: { text, seed: ["INT", { default: 0, min: 0, max: 2 ** 64 }] } },
  plain: { Plain: { text }, Seeded: { seed: number }, Follower: { text } },
};

/** Without a `version` it serves the scripts, but no editor. `scripts` can be changed while it runs. */
export async function serveScriptedPacks(version, options = {}) {
  const names = Object.keys(PACKS).filter((name) => name !== "plain");
  const read = (name) => readFileSync(join(import.meta.dir, `../hidden-editor/packs/${name}.js`), "utf8");
  const scripts = Object.fromEntries(names.map((name) => [name, read(name)]));
  function packs(server) {
    server.extensions.push(...names.map((name) => `/extensions/${name}/main.js`));
    return new Hono().get("/extensions/:pack/main.js", (c) =>
      c.body(scripts[c.req.param("pack")], 200, { "content-type": "text/javascript" }),
    );
  }
  const frontend = version ? [await frontendPlugin(frontendFolder(version))] : [];
  const mock = await startMock({ ...options, plugins: [packs, ...frontend, ...(options.plugins ?? [])] });
  for (const [pack, classes] of Object.entries(PACKS)) {
    for (const [name, required] of Object.entries(classes)) {
      const input = { required, optional: { after: ["CHAIN", {}] } };
      mock.nodes.add(name, {
        input,
        output: ["CHAIN"],
        output_node: name !== "AddsWidgets",
        python_module: `custom_nodes.${pack}`,
      });
    }
  }
  const input = { required: { text }, optional: { next: ["COMFY_NOVELTY_V3", {}] } };
  mock.nodes.add("Novel", { input, output: ["CHAIN"], output_node: true, python_module: "nodes" });
  return { mock, scripts };
}

/** Nodes given as `[type, ...values]`, with ids from 1. Each feeds the next. */
export function chainOf(...rows) {
  const links = rows.slice(1).map((_, at) => [at + 1, at + 1, 0, at + 2, 0, "CHAIN"]);
  const nodes = rows.map(([type, ...values], at) => ({
    id: at + 1,
    type,
    pos: [at * 300, 0],
    size: [250, 150],
    flags: {},
    order: at,
    mode: 0,
    inputs: [{ name: "after", type: "CHAIN", link: at || null }],
    outputs: [{ name: "CHAIN", type: "CHAIN", links: links[at] ? [at + 1] : [] }],
    properties: {},
    widgets_values: values,
  }));
  return { last_node_id: rows.length, last_link_id: links.length, nodes, links, groups: [], extra: {}, version: 0.4 };
}

/** A plain node 1, and an instance 2 of a subgraph that holds this workflow under its own ids. */
export function aroundSubgraph({ nodes, links }) {
  const id = crypto.randomUUID();
  const bounding = [0, 0, 120, 40];
  const subgraph = {
    id,
    version: 1,
    name: "Inside",
    state: { lastGroupId: 0, lastNodeId: nodes.length, lastLinkId: links.length, lastRerouteId: 0 },
    inputNode: { id: -10, bounding },
    outputNode: { id: -20, bounding },
    inputs: [],
    outputs: [],
    nodes,
    links: links.map(([id, origin_id, origin_slot, target_id, target_slot, type]) => {
      return { id, origin_id, origin_slot, target_id, target_slot, type };
    }),
  };
  const root = chainOf(["Plain", "outer"]);
  root.nodes.push({ ...root.nodes[0], id: 2, type: id, inputs: [], outputs: [], widgets_values: [] });
  return { ...root, last_node_id: 2, definitions: { subgraphs: [subgraph] } };
}

/** Writes a workflow into a folder, and gives its path. */
export function saved(folder, workflow) {
  const path = join(folder, `${crypto.randomUUID()}.json`);
  writeFileSync(path, JSON.stringify(workflow));
  return path;
}
