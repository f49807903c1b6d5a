import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findNeeds } from "../../src/features/needs/find.ts";
import { catalogueOf } from "../../src/workflow/catalogue.ts";
import { isController } from "../../src/workflow/compile/everywhere.ts";
import { QUIRKS } from "../../src/workflow/nodes/quirks.ts";
import { parseWorkflow } from "../../src/workflow/read.ts";
import { easel, mockComfy } from "../support/easel.ts";
import { describeShared, SHARED } from "../support/needs.ts";

const read = (...path) => readFileSync(join(SHARED, "corpus", ...path), "utf8");

/** The types of the nodes that the editor exported without a class. */
function missingInEditor(raw, prompt) {
  const definitions = new Map(raw.definitions?.subgraphs?.map((graph) => [graph.id, graph]));
  const typesAt = (graph, [id, ...rest], prefix = "") => {
    const node = graph.nodes.find((each) => `${each.id}` === id);
    // The editor renumbers a subgraph's node whose id is taken, so it is one of those that the prompt seems to lack.
    if (!node) return graph.nodes.filter((each) => !each.mode && !prompt[prefix + each.id]).map(({ type }) => type);
    return rest.length ? typesAt(definitions.get(node.type), rest, `${prefix}${id}:`) : node.type;
  };
  const types = Object.keys(prompt)
    .filter((id) => !prompt[id].class_type)
    .flatMap((id) => typesAt(raw, id.split(":")))
    .filter((type) => !definitions.has(type))
    .flatMap((type) => raw.extra?.groupNodes?.[type.slice(9)]?.nodes.map((node) => node.type) ?? type);
  return [...new Set(types)].filter((type) => !QUIRKS.get(type)?.role && !isController({ type }));
}

describeShared("the needs of real workflows", () => {
  test.each([
    ["templates", "core"],
    ["community", "packs"],
    ["derived", "packs"],
  ])("%s: the editor's missing types, and every pack and model that a file names", async (set, kind) => {
    const catalogue = catalogueOf(JSON.parse(read(`object_info.${kind}.json`)));
    const { context } = await easel((await mockComfy()).url);
    const offline = { ...context, signal: AbortSignal.abort() };
    const files = readdirSync(join(SHARED, "corpus", set, "expected"));
    expect(files.length).toBeGreaterThan(50);
    const wrong = [];
    for (const file of files) {
      const text = read(set, "workflows", file);
      const raw = JSON.parse(text);
      const needs = await findNeeds({ document: parseWorkflow(text).document, catalogue }, offline);
      const expected = missingInEditor(raw, JSON.parse(read(set, "expected", file)).prompt).filter(
        (type) => !catalogue.has(type),
      );
      if (`${expected.sort()}` !== `${needs.missingTypes.toSorted()}`) wrong.push([file, expected, needs.missingTypes]);

      const packs = needs.packs.flatMap(({ id, repository }) => [id?.toLowerCase(), repository?.toLowerCase()]);
      const models = new Map(needs.models.map((model) => [model.name, model]));
      for (const node of [raw, ...(raw.definitions?.subgraphs ?? [])].flatMap((graph) => graph.nodes)) {
        const { cnr_id, aux_id, models: declared = [] } = node.properties ?? {};
        const pack = /^\w/.test(cnr_id ?? "") ? cnr_id : aux_id;
        if (pack && pack !== "comfy-core" && !packs.includes(pack.toLowerCase())) wrong.push([file, pack]);
        for (const { name } of declared.filter(({ name }) => Object.values(node.widgets_values ?? []).includes(name)))
          if (!models.get(name)?.url || !models.get(name).folder) wrong.push([file, name]);
      }
      for (const { name } of raw.models ?? []) if (!models.get(name)?.url) wrong.push([file, name]);
    }
    expect(wrong).toEqual([]);
  });
});
