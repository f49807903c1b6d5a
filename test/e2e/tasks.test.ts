import { expect, test } from "bun:test";
import { join } from "node:path";
import { furnishModels } from "../../scripts/bench/support/models.ts";
import { furnish, TASKS } from "../../scripts/bench/support/tasks.ts";
import { filesIn, promptIn } from "../batches/setup.ts";
import { connect, mockComfy, scratchEnv } from "../support/easel.ts";
import { pixelsOf } from "../support/pictures.ts";
import { scratch } from "../support/scratch.ts";

test("the everyday tasks keep to their calls and bytes, and send what was asked", async () => {
  const root = scratch();
  furnishModels(root);
  const mock = await mockComfy({ root });
  const env = scratchEnv(mock.url);
  const scene = {
    checkpoint: await furnish(mock.url),
    workspace: env.MCP_WORKSPACE_DIR,
    stateFolder: env.COMFYUI_STATE_DIR,
  };
  const { call } = await connect(env);
  const [texts, sent] = [[], []];
  for (const { name, maxBytes = 3000, calls } of TASKS) {
    let text = "";
    for (const [tool, args] of calls(scene)) {
      scene.reply = (await call(tool, args)).text;
      text += JSON.stringify(args) + scene.reply;
    }
    expect(Buffer.byteLength(text), name).toBeLessThanOrEqual(maxBytes);
    texts.push(text);
    sent.push(mock.submitted.splice(0).map(({ prompt }) => prompt));
  }
  expect(sent.slice(0, 13).map(({ length }) => length)).toEqual([1, 1, 0, 1, 1, 0, 1, 6, 0, 0, 1, 1, 0]);
  expect(sent[0][0][3].inputs).toMatchObject({ seed: 42, steps: 2 });
  expect(texts[2]).toMatch(/width=1024.*height=1536/);
  expect(texts[5]).toMatch(/Missing models, .* GB/);
  expect(Object.values(sent[6][0]).map(({ class_type }) => class_type)).toContain("ImageInvert");
  expect(texts[8]).toContain("$0.04");
  expect(texts[10]).toContain('Did you mean "steps"');
  expect(sent[10][0][3].inputs.seed).toBe(2n ** 64n - 1n);
  expect(texts[11]).toMatch(/1 found from .*\n.* "a red fox in snow"/);
  expect(mock.files.input.read(sent[11][0][1].inputs.image)).toEqual(
    mock.files.output.read(/- "(.+)"/.exec(texts[0])[1]),
  );
  expect(texts[12]).toMatch(/^Time: /m);
  const mask = await pixelsOf(mock.files.input.read(sent[13][0][10].inputs.image));
  expect([mask.at(20, 10), mask.at(49, 49), mask.at(50, 49)].map(([level]) => level)).toEqual([255, 255, 0]);
  const names = Array.from({ length: 30 }, (_, n) => `IMG_${n + 1}.png`);
  expect(filesIn(join(scene.workspace, "large"))).toEqual([...names.sort(), "results.csv"]);
  expect(sent[14].length + sent[15].length).toBeLessThanOrEqual(32);
  expect(sent[16]).toHaveLength(40);
  const card = promptIn(join(scene.workspace, "cards", "card 37.png"));
  expect([card[6].inputs.text, card[3].inputs]).toMatchObject(["a fox, number 37", { seed: 37, cfg: 4.5 }]);
  const listing = TASKS.findIndex(({ name }) => name.startsWith("Which of my LoRAs"));
  expect(texts[listing]).toMatch(/loras \(3\):.*ink.safetensors: SD 1.5, .*triggers "inky lines"/s);
  const loaders = Object.values(sent[listing + 1][0]).filter(({ inputs }) => inputs.lora_name);
  expect(loaders.map(({ inputs }) => inputs.strength_model)).toEqual([0.6, 0.6, 0.6]);
  const large = TASKS.findIndex(({ name }) => name.startsWith("Understand a 420"));
  expect(texts[large]).toMatch(/Groups on: .*UPSCALE.*\nGroups off: "🎨 Colour pass 2"/);
  expect([sent[large][0][100], sent[large][0][114].inputs.image]).toEqual([undefined, ["8", 0]]);
  await call("workflow_run", { workflow_ref: "upscaled.json", overrides: { width: 64, height: 64 } });
  const [{ prompt }] = mock.submitted;
  expect(prompt[prompt[9].inputs.images[0]].inputs).toMatchObject({ image: ["8", 0], scale_by: 2 });
  const forge = TASKS.findIndex(({ name }) => name.endsWith("from Forge"));
  expect(texts[forge]).toMatch(/pixels will differ.*Not carried over: "ADetailer/s);
  expect(Object.values(sent[forge][0]).flatMap(({ inputs }) => (inputs.steps ? inputs : []))).toMatchObject([
    { seed: 77, steps: 2, sampler_name: "dpmpp_2m", scheduler: "karras" },
    { seed: 77, steps: 1, denoise: 0.4 },
  ]);
});
