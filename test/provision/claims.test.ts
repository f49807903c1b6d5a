// What a file or the gallery says about a workflow, where it cannot be taken at its word.

import { expect, test } from "bun:test";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findOrigins } from "../../src/features/needs/node-packs.ts";
import { setup } from "../runs/setup.ts";
import { easel } from "../support/easel.ts";
import { withManager } from "../support/plugins.ts";
import { scratch } from "../support/scratch.ts";
import { nodeOf, plain } from "../workflow/edit/fixtures.ts";
import { HF, HF_PATH, published, safetensors, site } from "./hub.ts";

test("a template's size in gigabytes, and the ComfyUI that it asks for, are told", async () => {
  const templates = scratch();
  const document = plain();
  nodeOf(document, 4).widgets_values = ["absent.safetensors"];
  const entry = { name: "new", size: 3.97, minComfyUIVersion: "9.1.0" };
  writeFileSync(join(templates, "index.json"), JSON.stringify([{ title: "Image", templates: [entry] }]));
  writeFileSync(join(templates, "new.json"), JSON.stringify(document));
  const { call } = await setup({ mock: { templates } });
  const { text } = await call("get_workflow", { workflow_ref: "template:default/new" });
  expect(text).toMatch(/(3\.\d+|4(\.0)?) Gi?B/);
  expect(text).toContain('asks for ComfyUI "9.1.0"');
  writeFileSync(join(templates, "new.json"), JSON.stringify(plain()));
  const again = await setup({ mock: { templates } });
  const dry = await again.call("workflow_run", { workflow_ref: "template:default/new", dry_run: true });
  expect(dry.text).toContain('asks for ComfyUI "9.1.0"');
});

test("one node pack's id is not joined to another's address", async () => {
  const { context } = await setup();
  const nodes = [{ id: 1, type: "Rare", properties: { cnr_id: "first-pack", aux_id: "someone/second-pack" } }];
  const packsOf = async () => {
    const loaded = { document: { nodes }, catalogue: new Map() };
    const { packs } = await findOrigins(loaded, nodes, new Map([["Rare", true]]), context, "server");
    return packs.map(({ id, repository }) => ({ id, repository }));
  };
  expect(await packsOf()).toEqual([{ id: "first-pack" }]);
});

test("of an id and an address that differ, the one that has the class is taken", async () => {
  const packs = [{ repository: "acme/glow", classes: { Glow: {} } }];
  const { context } = await withManager({ manager: { packs } });
  const nodes = [{ id: 1, type: "Glow", properties: { cnr_id: "first-pack", aux_id: "acme/glow" } }];
  const loaded = { document: { nodes }, catalogue: new Map() };
  const found = await findOrigins(loaded, nodes, new Map([["Glow", true]]), context, "server");
  expect(found.packs).toEqual([{ repository: "acme/glow", state: "missing", types: ["Glow"] }]);
});

test("two models of one file name each come from their own link, and neither stands in for the other", async () => {
  const file = "diffusion_pytorch_model.safetensors";
  const [first, second] = [safetensors(1000), safetensors(1000, 2)];
  const s = await site({ [`${HF_PATH}/a/${file}`]: published(first), [`${HF_PATH}/b/${file}`]: published(second) });
  const document = plain();
  const loader = nodeOf(document, 4);
  const vaeLoader = structuredClone({ ...loader, id: 40 });
  document.nodes.push(vaeLoader);
  for (const link of document.links) if (link[1] === 4 && link[2] === 2) link[1] = 40;
  for (const [folder, node] of Object.entries({ a: loader, b: vaeLoader })) {
    node.widgets_values = [`${folder}\\${file}`];
    node.properties = { models: [{ name: file, directory: "checkpoints", url: `${HF}/${folder}/${file}` }] };
  }
  const workflow_ref = join(scratch(), "two.json");
  writeFileSync(workflow_ref, JSON.stringify(document));
  await s.call("download_model", { url: `${HF}/a/${file}`, folder: "checkpoints", filename: `a/${file}` });
  await s.call("workflow_run", { workflow_ref });
  expect(s.mock.submitted).toEqual([]);

  rmSync(s.model("checkpoints/a", file));
  const person = await easel(
    s.mock.url,
    { COMFYUI_ROOT: s.root, HF_ENDPOINT: s.hub.url },
    { approve: async () => "yes" },
  );
  await person.call("apply_manifest", { workflow_ref });
  expect(["a", "b"].map((folder) => readFileSync(s.model("checkpoints", folder, file)))).toEqual([first, second]);
});
