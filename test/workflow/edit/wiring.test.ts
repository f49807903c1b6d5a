import { describe, expect, test } from "bun:test";
import { edit, refusal } from "./apply.ts";
import { graphOf, nested, nodeOf, plain, promptOf } from "./fixtures.ts";
import { overlaps } from "./invariants.ts";

const lora = {
  op: "insert",
  node_class: "LoraLoader",
  values: { lora_name: "ink.safetensors", strength_model: "0.5" },
};

describe("insert", () => {
  test.each([{}, { source: "checkpoint" }, { source: "4" }])(
    "a LoRA takes every MODEL and CLIP user: %j",
    async (where) => {
      const { inputs, document } = await edit(plain(), { ...lora, ...where });
      expect(inputs(10)).toEqual({
        model: ["4", 0],
        clip: ["4", 1],
        lora_name: "ink.safetensors",
        strength_model: 0.5,
        strength_clip: 1,
      });
      expect([inputs(3).model, inputs(6).clip, inputs(7).clip, inputs(8).vae]).toEqual([
        ["10", 0],
        ["10", 1],
        ["10", 1],
        ["4", 2],
      ]);
      expect(overlaps(document)).toEqual([]);
      expect(document.groups).toEqual(plain().groups);
      for (const { id, pos, size } of plain().nodes) expect(nodeOf(document, id)).toMatchObject({ pos, size });
      const [from, to] = [4, 10].map((id) => nodeOf(document, id).pos);
      expect(Math.hypot(from[0] - to[0], from[1] - to[1])).toBeLessThan(450);
    },
  );

  test("with separate loaders it takes over both paths", async () => {
    const start = graphOf(
      [1, "UNETLoader"],
      [2, "CLIPLoader"],
      [3, "CLIPTextEncode", ["a"], { clip: [2] }],
      [4, "KSampler", [], { model: [1] }],
    );
    const { inputs } = await edit(start, lora);
    expect([inputs(5).model, inputs(5).clip, inputs(4).model, inputs(3).clip]).toEqual([
      ["1", 0],
      ["2", 0],
      ["5", 0],
      ["5", 1],
    ]);
  });

  test("between two nodes it leaves other users alone, and says so", async () => {
    const { inputs, said } = await edit(plain(), { ...lora, source: "4", target: "sampler" });
    expect([inputs(3).model, inputs(10).clip, inputs(6).clip]).toEqual([
      ["10", 0],
      ["4", 1],
      ["4", 1],
    ]);
    expect(said).toContain("nothing uses its CLIP");
  });

  test("positive stays positive, and the only VAE is found", async () => {
    const { inputs } = await edit(plain(), { op: "insert", node_class: "Guide", target: "3" });
    expect(inputs(10)).toEqual({ positive: ["6", 0], negative: ["7", 0], vae: ["4", 2] });
    expect(inputs(3)).toMatchObject({ positive: ["10", 0], negative: ["10", 1] });
  });

  test("where two links would do, it asks for the port", async () => {
    const boost = { op: "insert", node_class: "Boost" };
    expect(await refusal(plain(), { ...boost, target: "3" })).toMatch(/3\.positive.*3\.negative/);
    expect(await refusal(plain(), boost)).toMatch(/begins in 6 .*, 7 /);
    const { inputs } = await edit(plain(), { ...boost, target: "3.negative" });
    expect([inputs(3).positive, inputs(3).negative, inputs(10).conditioning]).toEqual([
      ["6", 0],
      ["10", 0],
      ["7", 0],
    ]);
  });

  test("finds the path inside a subgraph, and the link to its output", async () => {
    const { inputs } = await edit(nested(), lora, { op: "insert", node_class: "ImageInvert", source: "decoder" });
    expect([inputs("12:3").model, inputs(9).images, inputs("12:14").image]).toEqual([
      ["12:13", 0],
      ["12:14", 0],
      ["12:8", 0],
    ]);
  });

  test("a node that nothing passes through is linked at one end", async () => {
    const { inputs } = await edit(plain(), { op: "insert", node_class: "Sink", source: "8" });
    expect([inputs(10).images, inputs(9).images]).toEqual([
      ["8", 0],
      ["8", 0],
    ]);
  });
});

describe("connect", () => {
  test("later operations name new nodes, ports go by type, and the nodes land beside their links", async () => {
    const { inputs, document, said } = await edit(
      plain(),
      { op: "add", node_class: "LoadImage", as: "photo" },
      { op: "add", node_class: "VAEEncode", as: "encode" },
      { op: "connect", source: "photo", target: "encode" },
      { op: "connect", source: "checkpoint", target: "encode" },
      { op: "connect", source: "encode", target: "KSampler" },
    );
    expect([inputs(11), inputs(3).latent_image]).toEqual([{ pixels: ["10", 0], vae: ["4", 2] }, ["11", 0]]);
    expect(said).toContain("11.LATENT → 3.latent_image (was 5.LATENT)");
    expect(overlaps(document)).toEqual([]);
  });

  test.each([
    ["6", "3", /Several links fit.*3\.positive.*3\.negative/],
    ["4.VAE", "3.model", /No types match. 4 gives VAE; 3 takes model \(MODEL\)/],
    ["3", "3.latent_image", /cycle/],
    ["4.MODLE", "3", /no output "MODLE". Its outputs: MODEL, CLIP, VAE/],
    ["CLIPTextEncode", "3.positive", /could be 6 "Positive prompt", 7 "Negative prompt"/],
    ["99", "3", /no node "99"/],
  ])("%s to %s is refused with the choices", async (source, target, message) => {
    expect(await refusal(plain(), { op: "connect", source, target })).toMatch(message);
  });

  test("a cycle through Set and Get is refused", async () => {
    const start = graphOf(
      [1, "ImageInvert"],
      [2, "SetNode", ["x"], { IMAGE: [1, 0, "IMAGE"] }],
      [3, "GetNode", ["x"]],
      [4, "ImageInvert", [], { image: [3] }],
    );
    expect(await refusal(start, { op: "connect", source: "4", target: "1" })).toContain("cycle");
  });

  test("a widget takes a link, and has its value again without it", async () => {
    const linked = await edit(
      plain(),
      { op: "add", node_class: "PrimitiveInt" },
      { op: "connect", source: "10", target: "3.steps" },
    );
    expect(linked.inputs(3).steps).toEqual(["10", 0]);
    expect((await edit(linked.document, { op: "disconnect", source: "10" })).inputs(3).steps).toBe(20);
  });

  test("a group of inputs grows", async () => {
    const link = (source) => ({ op: "connect", source, target: "Stack" });
    const { inputs } = await edit(
      plain(),
      { op: "add", node_class: "Stack" },
      { op: "add", node_class: "EmptyImage" },
      link("8"),
      link("11"),
    );
    expect(inputs(10)).toEqual({ "images.image0": ["8", 0], "images.image1": ["11", 0] });
  });

  test("links pass through a subgraph's wall in both directions", async () => {
    const { inputs } = await edit(
      nested(),
      { op: "add", node_class: "EmptyLatentImage", as: "big" },
      { op: "connect", source: "big", target: "12:3" },
      { op: "add", node_class: "VAEDecode", as: "again" },
      { op: "connect", source: "12:3", target: "again" },
    );
    expect([inputs("12:3").latent_image, inputs(14).samples]).toEqual([
      ["13", 0],
      ["12:3", 0],
    ]);
  });

  test("a link's bends go with it, and those of other links stay", async () => {
    const start = plain();
    const [cut, kept] = [6, 7].map((id) => nodeOf(start, id).inputs.find(({ name }) => name === "clip").link);
    start.extra = {
      reroutes: [
        { id: 1, pos: [0, 0], linkIds: [cut, kept] },
        { id: 2, parentId: 1, pos: [9, 9], linkIds: [cut] },
      ],
      linkExtensions: [
        { id: cut, parentId: 2 },
        { id: kept, parentId: 1 },
      ],
    };
    const { document } = await edit(start, { op: "disconnect", target: "6.clip" });
    expect(document.extra).toEqual({
      reroutes: [{ id: 1, pos: [0, 0], linkIds: [kept] }],
      linkExtensions: [{ id: kept, parentId: 1 }],
    });
  });
});

describe("remove", () => {
  test("closes the gap that an insert made", async () => {
    const { prompt } = await edit(plain(), lora, lora, { op: "remove", nodes: ["10", "11"] });
    expect(prompt).toEqual(promptOf(plain()));
  });

  test("keeps positive and negative apart", async () => {
    const { prompt } = await edit(
      plain(),
      { op: "insert", node_class: "Guide", target: "3" },
      { op: "remove", node: "Guide" },
    );
    expect(prompt).toEqual(promptOf(plain()));
  });

  test("reports the links that it cannot close, or is told not to", async () => {
    const decoder = await edit(plain(), { op: "remove", node: "decoder" });
    expect([decoder.inputs(9).images, decoder.said]).toEqual([
      undefined,
      expect.stringContaining("Lost 8.IMAGE → 9.images"),
    ]);
    expect((await edit(plain(), { op: "remove", node: "3", reconnect: false })).inputs(8).samples).toBeUndefined();
  });

  test("a subgraph's definition leaves with its last instance", async () => {
    expect((await edit(nested(), { op: "remove", node: "12" })).document.definitions.subgraphs).toEqual([]);
  });
});
