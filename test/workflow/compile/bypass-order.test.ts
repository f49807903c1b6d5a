// Editors order a node's inputs differently, and a bypass goes by position. The orders are the real editors'.
import { expect, test } from "bun:test";
import { withFrontend } from "../../../src/features/library/frontend.ts";
import { catalogueOf } from "../../../src/workflow/catalogue.ts";
import { CLASSES, def, graphOf, promptOf } from "../edit/fixtures.ts";

const socket = ["STRING", { forceInput: true }];
const template = { input: { required: { value: socket } }, names: ["a", "b"], min: 1 };
const options = [{ key: "two", inputs: { required: { second: socket } } }];
const catalogue = catalogueOf({
  ...CLASSES,
  WidgetFirst: def({ formula: ["STRING"], a: socket }, ["STRING"]),
  Growing: def({ values: ["COMFY_AUTOGROW_V3", { template }] }, ["STRING", "STRING"]),
  Choosing: def({ mode: ["COMFY_DYNAMICCOMBO_V3", { options }], first: socket }, ["STRING"]),
  Painted: def({ colour: ["COLOR", { socketless: true }], a: socket }, ["STRING"]),
  Show: def({ value: ["*"] }, [], { output_node: true }),
});

async function sourceOn(version, document) {
  const stats = async () => ({ system: { required_frontend_version: version } });
  const known = await withFrontend(catalogue, document, { stats });
  const bypassed = structuredClone(document);
  bypassed.nodes[2].mode = 4;
  return promptOf(bypassed, known)[4].inputs.value?.[0];
}

test.each([
  ["WidgetFirst", [""], { a: [1], formula: [2] }, 0, ["1", "2"]],
  ["Growing", [], { "values.a": [1], "values.b": [2] }, 0, ["1", undefined]],
  ["Growing", [], { "values.a": [1], "values.b": [2] }, 1, ["2", "1"]],
  ["Choosing", ["two"], { first: [1], "mode.second": [2] }, 0, ["1", undefined]],
  ["Painted", ["#000000"], { a: [1] }, 0, ["1", undefined]],
])("a bypassed %s with %j and %j feeds output %d from %j on 1.49 and 1.62", async (type, values, links, slot, from) => {
  const graph = (mode) =>
    graphOf(
      [1, "PrimitiveStringMultiline", ["a"]],
      [2, "PrimitiveStringMultiline", ["b"]],
      [3, type, values, links, { mode }],
      [4, "Show", [], { value: [3, slot] }],
    );
  // Switching a group for one run can bypass the node after the editor's version has been looked up.
  const grouped = { ...graph(0), groups: [{ title: "All", bounding: [0, 0, 10, 10] }] };
  for (const document of [graph(4), grouped])
    expect([await sourceOn("1.49.6", document), await sourceOn("1.62.3", document)]).toEqual(from);
});
