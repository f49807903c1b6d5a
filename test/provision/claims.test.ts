// What a file or the gallery says about a workflow, where it cannot be taken at its word.

import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { findOrigins } from "../../src/features/needs/node-packs.ts";
import { setup } from "../runs/setup.ts";
import { withManager } from "../support/plugins.ts";
import { scratch } from "../support/scratch.ts";
import { nodeOf, plain } from "../workflow/edit/fixtures.ts";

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
