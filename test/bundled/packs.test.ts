import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { listSkills, readPack, readSkill } from "../../src/bundled/index.ts";
import { boxOf } from "../../src/workflow/layout/boxes.ts";
import { connect, mockComfy, scratchEnv } from "../support/easel.ts";
import { describeShared } from "../support/needs.ts";
import { documentOf, filesOf, furnishedCatalogue, PACKS, prepared } from "./packs.ts";

const folder = (name) => readdirSync(join(import.meta.dir, "../../src/bundled", name));
const each = test.each(PACKS.map((pack) => [pack.name, pack]));
const apart = (a, b) => a.x + a.width <= b.x || b.x + b.width <= a.x || a.y + a.height <= b.y || b.y + b.height <= a.y;

test("every pack and skill on disk is bundled", async () => {
  expect(PACKS.map(({ name }) => name).sort()).toEqual(
    folder("packs")
      .filter((name) => name !== "biome.json")
      .sort(),
  );
  expect((await listSkills()).map(({ name }) => `${name}.md`).sort()).toEqual(folder("skills").sort());
});

test("the manual lists every pack", async () => {
  const manual = await Bun.file(join(import.meta.dir, "../../docs/packs.md")).text();
  expect(PACKS.map(({ name }) => name).filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test("a name is taken as typed, and an unknown one gets the nearest", async () => {
  expect((await readPack(" Pack:SDXL ")).name).toBe("sdxl");
  await expect(readPack("z-image-trubo")).rejects.toThrow("Nearest: z-image-turbo");
  for (const name of ["../skills/sdxl", "constructor", ""]) await expect(readSkill(name)).rejects.toThrow("no skill");
});

describe("a manifest", () => {
  each("%s names a skill that covers it, and the files that its loaders name", async (name, { manifest }) => {
    for (const key of ["title", "description", "family", "kind"]) expect(manifest[key]).toBeString();
    expect((await readSkill(manifest.skill)).body).toContain(`\`pack:${name}\``);
    const named = documentOf(name).nodes.flatMap(({ properties }) => properties.models ?? []);
    const listed = manifest.models.map(({ url, folder }) => ({ name: basename(url), url, directory: folder }));
    expect(new Set(named.map((model) => JSON.stringify(model)))).toEqual(new Set(listed.map((m) => JSON.stringify(m))));
    for (const { url } of listed)
      expect(url).toMatch(/^https:\/\/huggingface\.co\/.+\/resolve\/main\/.+\.safetensors$/);
  });
});

describe("a layout", () => {
  each("%s has no node on top of another", (name) => {
    const boxes = documentOf(name).nodes.map(boxOf);
    expect(boxes.filter((a) => boxes.some((b) => a !== b && !apart(a, b)))).toEqual([]);
  });
});

test("the executable serves the skills as resources, and runs a pack", async () => {
  const mock = await mockComfy();
  const { client, call } = await connect(scratchEnv(mock.url));
  const { resources } = await client.listResources();
  const texts = await Promise.all(
    resources.map(async ({ uri }) => (await client.readResource({ uri })).contents[0].text),
  );
  expect(texts).toEqual((await listSkills()).map(({ text }) => text));
  await expect(client.readResource({ uri: "skill://none/SKILL.md" })).rejects.toMatchObject({ code: -32002 });

  const overrides = { checkpoint: mock.models.checkpoints[0], positive_prompt: "a kite", width: 64, height: 64 };
  expect((await call("workflow_run", { workflow_ref: "pack:sd15", overrides })).images).toHaveLength(1);
  expect(JSON.stringify(mock.submitted[0].prompt)).toContain('"text":"a kite"');
}, 60_000);

describeShared("on a real catalogue", () => {
  const catalogue = furnishedCatalogue();
  const inputsOf = (prompt) => Object.values(prompt).flatMap(({ inputs }) => Object.entries(inputs));
  const seedsOf = (prompt) =>
    Object.values(prompt).flatMap(({ inputs }) =>
      inputs.add_noise === "disable" ? [] : (inputs.seed ?? inputs.noise_seed ?? []),
    );

  each("%s is sound, free, and loads just its manifest's files", async (name, pack) => {
    const { prompt, problems, missingTypes, notes } = await prepared(name, catalogue);
    expect([...problems, ...missingTypes, ...notes]).toEqual([]);
    const classes = Object.values(prompt).map(({ class_type }) => class_type);
    expect(classes.filter((type) => catalogue.get(type).api_node || catalogue.get(type).deprecated)).toEqual([]);
    const loaded = inputsOf(prompt).flatMap(([, value]) => (/\.safetensors$/.test(value) ? [value] : []));
    expect(new Set(loaded)).toEqual(new Set(filesOf(pack)));
  });

  each("%s takes positive_prompt and seed", async (name, { manifest }) => {
    const { prompt, problems } = await prepared(name, catalogue, { positive_prompt: "a kite" });
    const holders = Object.values(prompt).filter(({ inputs }) => Object.values(inputs).includes("a kite"));
    if (/upscale|remove-background/.test(manifest.kind)) expect(problems).toHaveLength(1);
    else
      expect(holders.map(({ _meta }) => _meta.title)).toEqual([expect.stringMatching(/^(Prompt|Song|MiniMax H3.*)$/)]);

    const drawn = seedsOf((await prepared(name, catalogue)).prompt);
    expect(drawn.length === 0).toBe(["upscale-esrgan", "remove-background"].includes(name));
    expect(drawn).not.toContain(0);
    expect(seedsOf((await prepared(name, catalogue, { seed: 77 })).prompt)).toEqual(drawn.map(() => 77));
  });

  const withAnyRate = PACKS.filter(({ manifest }) => /^(Wan|LTX)/.test(manifest.family)).map(({ name }) => name);
  test.each(withAnyRate)("%s counts its frames from both duration and fps", async (name) => {
    const { prompt } = await prepared(name, catalogue, { duration: 3, fps: 30 });
    const { inputs } = Object.values(prompt).find(({ _meta }) => _meta.title === "Frames");
    expect(["values.a", "values.b"].map((input) => prompt[inputs[input][0]].inputs.value)).toEqual([3, 30]);
  });
});
