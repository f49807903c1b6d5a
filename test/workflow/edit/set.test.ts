import { expect, test } from "bun:test";
import { edit, refusal } from "./apply.ts";
import { graphOf, nested, nodeOf, plain } from "./fixtures.ts";

test("both forms of the values are kept in step", async () => {
  const start = plain();
  const named = { width: 512, height: 512, batch_size: 1 };
  nodeOf(start, 5).widgets_values_named = named;
  const { document } = await edit(start, { op: "set", node: "latent", values: { height: "768" } });
  expect(nodeOf(document, 5)).toMatchObject({
    widgets_values: [512, 768, 1],
    widgets_values_named: { ...named, height: 768 },
  });
});

test("a seed stays exact and stops moving, unless its control is set too", async () => {
  const seed = "18446744073709551615";
  const values = async (more) =>
    nodeOf((await edit(plain(), { op: "set", node: "3", values: { seed, ...more } })).document, 3).widgets_values.slice(
      0,
      2,
    );
  expect(await values({})).toEqual([BigInt(seed), "fixed"]);
  expect(await values({ control_after_generate: "increment" })).toEqual([BigInt(seed), "increment"]);
});

test("text runs as typed, though the editor strips comments and braces", async () => {
  const text = 'see https://example.org {"a": 1}';
  expect((await edit(plain(), { op: "set", node: "positive_prompt", values: { text } })).inputs(6).text).toBe(text);
});

test("values with no node are named parameters", async () => {
  const { inputs } = await edit(
    plain(),
    { op: "set", values: { negative_prompt: "fog", steps: 9 } },
    { op: "set", node: "3", values: { cfg: 2 } },
  );
  expect([inputs(7).text, inputs(3).steps, inputs(3).cfg]).toEqual(["fog", 9, 2]);
});

test("a value is set where it is decided, or the refusal names its source", async () => {
  const set = { op: "set", node: "12:6", values: { text: "a fox" } };
  expect(await refusal(nested(), set)).toContain('comes from node 11 "Prompt"');
  expect((await edit(nested(), { op: "remove", node: "11" }, set)).inputs("12:6").text).toBe("a fox");
  const primitive = graphOf([1, "PrimitiveNode", [64]], [2, "EmptyLatentImage", [64, 64, 1], { width: [1, 0, "INT"] }]);
  expect((await edit(primitive, { op: "set", node: "2", values: { width: 128 } })).inputs(2).width).toBe(128);
});

test("a dynamic choice brings its inputs and takes the old one's away", async () => {
  const like = await edit(
    plain(),
    { op: "insert", node_class: "Resize", target: "9", values: { how: "like", sharp: false } },
    { op: "connect", source: "8", target: "10.other" },
  );
  expect(like.inputs(10)).toEqual({ image: ["8", 0], how: "like", "how.other": ["8", 0], sharp: false });
  const by = await edit(like.document, { op: "set", node: "10", values: { "how.factor": 3, how: "by" } });
  expect(by.inputs(10)).toEqual({ image: ["8", 0], how: "by", "how.factor": 3, sharp: false });
  expect(by.said).toContain("Lost 8.IMAGE → 10.how.other");
});

test("titles, modes, colours, labels, properties and geometry", async () => {
  const look = { title: "Main", collapsed: true, color: "red", pos: [1, 2], size: [300, 400] };
  const { document, prompt } = await edit(
    plain(),
    {
      op: "set",
      node: "3",
      ...look,
      labels: { steps: "Quality", LATENT: "Result" },
      properties: { mine: 1, "Node name for S&R": null },
    },
    { op: "set", group: "prompts", mode: "muted" },
  );
  const node = nodeOf(document, 3);
  expect(node).toMatchObject({
    title: "Main",
    flags: { collapsed: true },
    color: "#322",
    pos: [1, 2],
    size: [300, 400],
  });
  expect([node.properties.mine, node.properties["Node name for S&R"], node.outputs[0].label]).toEqual([
    1,
    undefined,
    "Result",
  ]);
  expect(Object.keys(prompt)).toEqual(["3", "4", "5", "8", "9"]);
  expect((await edit(document, { op: "set", node: "main", values: { Quality: 5 } })).inputs(3).steps).toBe(5);
});

test("a note holds its text and sends nothing", async () => {
  const { document, prompt } = await edit(plain(), {
    op: "add",
    node_class: "MarkdownNote",
    values: { text: "# Hello" },
  });
  expect([nodeOf(document, 10).widgets_values, prompt[10]]).toEqual([["# Hello"], undefined]);
});

test.each([
  [{ node: "3", values: { stpes: 1 } }, /no widget "stpes". It has: steps/],
  [{ node: "3", values: { steps: 0 } }, /below its minimum/],
  [{ node: "3", values: { steps: "many" } }, /takes a/],
  [{ node: "3", values: { sampler_name: "eular" } }, /not a choice.*"euler"/],
  [{ node: "3", values: { control_after_generate: "never" } }, /takes one of fixed/],
  [{ node: "3", color: "mauve" }, /not a colour/],
  [{ node: "3", edge: "left" }, /set does not take edge/],
  [{ node: "3" }, /sets nothing/],
  [{ group: "Promts", mode: "muted" }, /no group "Promts". Groups: "Prompts"/],
])("%j is refused, and the operation is named", async (fields, message) => {
  const said = await refusal(plain(), { op: "remove", node: "9" }, { op: "set", ...fields });
  expect(said).toStartWith("Nothing was changed. Operation 2 (set): ");
  expect(said).toMatch(message);
});
