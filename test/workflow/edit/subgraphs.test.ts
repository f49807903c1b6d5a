import { expect, test } from "bun:test";
import { edit, refusal } from "./apply.ts";
import { catalogue, graphOf, nested, nodeOf, plain, promptOf, twins } from "./fixtures.ts";
import { overlaps, workOf } from "./invariants.ts";

const within = (prompt, instance) => Object.entries(prompt).filter(([id]) => id.startsWith(`${instance}:`));

test.each([
  { op: "set", node: "12:3", values: { steps: 3 } },
  { op: "set", node: "12:7", mode: "muted" },
  { op: "remove", node: "12:6" },
  { op: "insert", node_class: "Boost", source: "12:7" },
  { op: "promote", target: "12:3.cfg" },
  { op: "pack", nodes: ["12:3", "12:8"] },
  { op: "unpack", node: "12" },
])("the other instance of a shared subgraph is not changed by %j", async (operation) => {
  const { prompt, document } = await edit(twins(), operation);
  expect(document).not.toEqual(twins());
  expect(within(prompt, 13)).toEqual(within(promptOf(twins()), 13));
  expect(document.definitions.subgraphs[0].nodes).toEqual(twins().definitions.subgraphs[0].nodes);
});

test("pack and unpack keep the work, the ids and the group", async () => {
  const packed = await edit(
    plain(),
    { op: "pack", group: "Prompts", node: "3", title: "Paint", as: "box" },
    { op: "set", node: "box", color: "blue" },
  );
  expect(packed.document.nodes.map(({ id }) => id)).toEqual([4, 5, 8, 9, 10]);
  expect(packed.document.definitions.subgraphs[0].inputs.map(({ name }) => name)).toEqual([
    "clip",
    "model",
    "latent_image",
  ]);
  expect(workOf(packed.document, catalogue)).toEqual(workOf(plain(), catalogue));
  const { prompt, document } = await edit(packed.document, { op: "unpack", node: "Paint" });
  expect(prompt).toEqual(promptOf(plain()));
  expect([document.groups.length, document.definitions.subgraphs, overlaps(document)]).toEqual([1, [], []]);
});

test("unpack hands the instance's text down, as it was sent", async () => {
  const start = twins();
  nodeOf(start, 13).widgets_values = ["{a|b} http://x"];
  const { document } = await edit(start, { op: "unpack", node: "13" });
  expect(workOf(document, catalogue)).toEqual(workOf(start, catalogue));
});

test("a pack that would part a Get from its Set is refused", async () => {
  const start = graphOf(
    [1, "EmptyImage"],
    [2, "SetNode", ["x"], { IMAGE: [1] }],
    [3, "GetNode", ["x"]],
    [4, "SaveImage", [], { images: [3] }],
  );
  expect(await refusal(start, { op: "pack", nodes: ["1", "2"] })).toContain("would change what runs, at 4.images");
});

test("promoted values keep their names as inputs come and go", async () => {
  const promoted = await edit(
    twins(),
    { op: "promote", target: "13:3.steps", title: "Quality" },
    { op: "promote", target: "13:5.width" },
    { op: "set", node: "13", values: { Quality: 4, width: 64 } },
  );
  expect(nodeOf(promoted.document, 13).widgets_values).toEqual(["a desert", 4, 64]);
  const { document, inputs } = await edit(promoted.document, { op: "remove", node: "13:6" });
  expect([nodeOf(document, 13).widgets_values, inputs("13:3").steps, inputs("13:5").width]).toEqual([[4, 64], 4, 64]);
});

test("an instance in the older form reads the same by its list and by position", async () => {
  const start = nested();
  Object.assign(nodeOf(start, 12), {
    properties: {
      proxyWidgets: [
        ["5", "width"],
        ["-1", "text"],
      ],
    },
    widgets_values: [null, "old"],
  });
  const { document } = await edit(
    start,
    { op: "promote", target: "12:3.steps" },
    { op: "set", node: "12", values: { steps: 4 } },
  );
  expect(nodeOf(document, 12).properties.proxyWidgets).toEqual([
    ["-1", "text"],
    ["-1", "steps"],
    ["5", "width"],
  ]);
  expect(nodeOf(document, 12).widgets_values).toEqual(["old", 4, null]);
});

test("a listed widget that gets a link inside leaves the older form's list", async () => {
  const start = nested();
  const proxyWidgets = [
    ["5", "width"],
    ["-1", "text"],
  ];
  Object.assign(nodeOf(start, 12), { properties: { proxyWidgets }, widgets_values: [null, "old"] });
  const { document } = await edit(
    start,
    { op: "add", node_class: "PrimitiveInt", inside: "12", as: "side" },
    { op: "connect", source: "side", target: "12:5.width" },
  );
  expect(nodeOf(document, 12)).toMatchObject({
    properties: { proxyWidgets: [["-1", "text"]] },
    widgets_values: ["old"],
  });
});

test("a widget that only one choice of a dynamic input has is not promoted", async () => {
  const operations = [
    { op: "add", node_class: "Resize", inside: "12", as: "resize" },
    { op: "promote", target: "resize.how.factor" },
  ];
  expect(await refusal(nested(), ...operations)).toContain('exists only for one choice of "how"');
});
