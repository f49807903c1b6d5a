// Overrides that add a node use the same splice as `insert`.
import { expect, test } from "bun:test";
import { catalogueOf } from "../../src/workflow/catalogue.ts";
import { applyOperations } from "../../src/workflow/edit/index.ts";
import { applyOverrides } from "../../src/workflow/parameters/index.ts";
import { CLASSES, def, graphOf, promptOf } from "../workflow/edit/fixtures.ts";
import { linkFaults } from "../workflow/edit/invariants.ts";

const catalogue = catalogueOf({ ...CLASSES, Count: def({}, ["INT"]), PrimitiveInt: def({ value: ["INT"] }, ["INT"]) });

const vae = [8, 2, "VAE"];
const text = [9, 0, "CONDITIONING"];

const imageToImage = () =>
  graphOf(
    [1, "LoadImage", ["example.png"]],
    [2, "VAEEncode", [], { pixels: [1, 0, "IMAGE"], vae }],
    [
      3,
      "KSampler",
      [1, "fixed", 20, 8, "euler", "normal", 1],
      { model: [8, 0, "MODEL"], positive: text, negative: text, latent_image: [2, 0, "LATENT"], steps: [4, 0, "INT"] },
    ],
    [4, "Count"],
    [5, "VAEDecode", [], { samples: [3, 0, "LATENT"], vae }],
    [6, "Sink", [], { images: [5, 0, "IMAGE"] }],
    [7, "Sink", [], { images: [1, 0, "IMAGE"] }],
    [8, "CheckpointLoaderSimple"],
    [9, "CLIPTextEncode", ["a fox"], { clip: [8, 1, "CLIP"] }],
  );

test.each([[[]], [["1"]], [["1", "2"]], [["2", "3"]], [["4"]], [["1", "2", "3", "4", "5"]]])(
  "a scaler and a constant take over every link, with nodes %j in a subgraph",
  async (nodes) => {
    const operations = nodes.length ? [{ op: "pack", nodes }] : [];
    const start = (await applyOperations(imageToImage(), catalogue, operations)).document;
    const overrides = { width: 128, height: 64, steps: 3 };
    const { document, problems, notes } = await applyOverrides(start, catalogue, { overrides });
    expect(problems).toEqual([]);
    expect(linkFaults(document)).toEqual([]);
    expect(notes.map(({ code }) => code)).toEqual(["added_node", "added_node"]);

    const prompt = promptOf(document, catalogue);
    const inputsOf = (id) => Object.entries(prompt).find(([key]) => key.split(":").at(-1) === id)[1].inputs;
    const scaler = prompt[inputsOf("2").pixels[0]];
    expect(scaler).toMatchObject({ class_type: "ImageScale", inputs: { width: 128, height: 64 } });
    expect(prompt[scaler.inputs.image[0]].class_type).toBe("LoadImage");
    expect(inputsOf("7").images).toEqual(inputsOf("2").pixels);
    expect(prompt[inputsOf("3").steps[0]]).toMatchObject({ class_type: "PrimitiveInt", inputs: { value: 3 } });
  },
);
