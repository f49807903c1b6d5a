import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { listingOf } from "../../src/tools/listing.ts";
import { command } from "../support/easel.ts";
import { testUnlessWindows } from "../support/needs.ts";
import { later } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { colourImage, node, SMALL, saved, setup, TEXT_TO_IMAGE } from "./setup.ts";

const SOURCE = [process.execPath, join(import.meta.dir, "../../src/main.ts")];

test("what was asked is what the server receives, in the prompt and in the embedded workflow", async () => {
  const { run, mock, sent } = await setup();
  const reply = await run({ positive_prompt: "a fox", seed: "18446744073709551615", steps: 3, width: 128 });
  expect(sent(3)).toMatchObject([{ seed: 18446744073709551615n, steps: 3 }]);
  expect([sent(6)[0].text, sent(5)[0].width]).toEqual(["a fox", 128]);
  const { nodes } = mock.submitted[0].extra_data.extra_pnginfo.workflow;
  expect(nodes.find(({ id }) => id === 6).widgets_values).toEqual(["a fox"]);
  expect(readFileSync(reply.data.image_refs[0].path)).toEqual(mock.files.output.read("ComfyUI_00001_.png"));
  expect(reply.text).toContain("18446744073709551615");
  expect(reply.images).toHaveLength(1);
});

test("a misspelt override queues nothing, in a dry run too", async () => {
  const { run, mock } = await setup();
  for (const dry_run of [false, true]) {
    expect(await run({ stpes: 3 }, { dry_run })).toMatchObject({
      isError: true,
      text: expect.stringContaining("steps"),
    });
  }
  expect(mock.submitted).toEqual([]);
});

test("a workflow that the caller did not name is named in the reply", async () => {
  const { call } = await setup({ env: { COMFYUI_DEFAULT_WORKFLOW: "text-to-image" } });
  expect((await call("workflow_run", { overrides: SMALL })).text).toContain(`Workflow: ${TEXT_TO_IMAGE}`);
});

test("a dry run shows the very prompt that a run then sends, and sends nothing itself", async () => {
  const { call, mock } = await setup();
  const args = {
    workflow_ref: "template:default/landscape_subgraph",
    overrides: { ...SMALL, positive_prompt: "a fox", seed: 5 },
  };
  const dry = await call("workflow_run", { ...args, dry_run: true });
  expect(mock.requests.filter(({ method }) => method !== "GET")).toEqual([]);
  expect(dry.text).toMatch(/ PrimitiveStringMultiline value="a fox".* CLIPTextEncode text<11/s);
  expect(dry.text).toContain("local, free");
  await call("workflow_run", args);
  expect(dry.data.prompt).toEqual(mock.submitted[0].prompt);
});

test("a dry run of a large workflow stays short, and keeps the changed node and the faults", async () => {
  const { runGraph } = await setup();
  const scale = (index) => node("ImageScaleBy", { image: [`${index}`, 0], upscale_method: "area", scale_by: 1 });
  const chain = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [index + 1, scale(index)]));
  const graph = { 0: node("LoadImage", { image: "absent.png" }), ...chain, 301: saved("300") };
  const { text, isError, data } = await runGraph(graph, { dry_run: true, overrides: { "250.scale_by": 2 } });
  expect(isError).toBeFalsy();
  expect(Buffer.byteLength(text)).toBeLessThan(2800);
  expect(text).toMatch(/would be refused:\n.*absent\.png.*\n250 ImageScaleBy .*scale_by=2.*more nodes/s);
  expect(Object.keys(data.prompt)).toHaveLength(302);
});

test("a randomising seed node gives each run its own seed, and a pinned seed stays", async () => {
  const { mock, runGraph, sent } = await setup();
  mock.nodes.add("Seed (rgthree)", {
    input: { required: { seed: ["INT", { min: -(2 ** 50), max: 2 ** 50 }] } },
    output: ["INT"],
  });
  const graph = { 1: node("Seed (rgthree)", { seed: -1 }), 2: node("PreviewAny", { source: ["1", 0] }) };
  const replies = [await runGraph(graph), await runGraph(graph), await runGraph(graph)];
  const seeds = sent(1).map(({ seed }) => seed);
  expect(new Set(seeds.filter((seed) => seed >= 0)).size).toBe(3);
  for (const [index, { text }] of replies.entries()) expect(text).toContain(`Seeds: 1.seed=${seeds[index]}`);

  for (const _ of [1, 2]) await runGraph(graph, { overrides: { seed: 42 } });
  expect(sent(1).slice(3)).toEqual([{ seed: 42 }, { seed: 42 }]);
});

test("a past run and its picture run again with their own seed, after a restart too", async () => {
  const { run, call, mock, sent } = await setup();
  const { data } = await run({ positive_prompt: "a fox" });
  mock.models.checkpoints.push("mine.safetensors");
  const again = (workflow_ref) => call("workflow_run", { workflow_ref, overrides: { checkpoint: "mine.safetensors" } });
  await again("run:last");
  await again(`run:${data.prompt_id}`);
  await again(data.image_refs[0].path);
  mock.restart();
  await again(`run:${data.prompt_id}`);
  expect(sent(3)).toEqual(Array(5).fill(sent(3)[0]));
  expect(sent(6).map(({ text }) => text)).toEqual(Array(5).fill("a fox"));
  expect(sent(4).slice(1)).toEqual(Array(4).fill({ ckpt_name: "mine.safetensors" }));
  expect((await again("run:nonesuch")).text).toContain("does not know");
});

test("run:last is never someone else's job", async () => {
  const { run, call, another, mock } = await setup();
  await run({ positive_prompt: "mine" });
  const stranger = await another({ COMFYUI_CONFIG_DIR: join(globalThis.scratchRoot, "stranger") });
  await stranger.call("workflow_run", {
    workflow_ref: TEXT_TO_IMAGE,
    overrides: { ...SMALL, positive_prompt: "theirs" },
  });
  await call("workflow_run", { workflow_ref: "run:last" });
  expect(mock.submitted[2].prompt[6].inputs.text).toBe("mine");
});

test("the run command saves the picture, and a dry run that would be refused exits with 1", async () => {
  const { env, put, workspace, sent } = await setup();
  put("a.json", { 1: colourImage(0), 2: saved("1") });
  const done = await command(["run", "a.json", "--set", "1.color=255", "--json"], env, { program: SOURCE });
  expect(sent(1)).toMatchObject([{ color: 255 }]);
  expect(readdirSync(join(workspace, "comfyui", JSON.parse(done.stdout).prompt_id))).toEqual(["out_00001_.png"]);
  const dry = await command(["run", "a.json", "--set", "1.width=0", "--dry-run"], env, { program: SOURCE });
  expect([done.code, dry.code, sent(1).length]).toEqual([0, 1, 1]);
});

testUnlessWindows("signals")("Ctrl-C in the run command cancels its job", async () => {
  const { env, mock, workspace } = await setup({ mock: { faults: { hold: true } } });
  const child = Bun.spawn([...SOURCE, "run", TEXT_TO_IMAGE], { env, stderr: "ignore" });
  later(() => child.kill());
  await until(() => mock.requests.some(({ path }) => path.endsWith("/queue")));
  child.kill("SIGINT");
  expect(await child.exited).toBe(130);
  await mock.queue.idle();
  expect([...mock.queue.history.values()][0].status.messages.at(-1)[0]).toBe("execution_interrupted");
  expect(existsSync(join(workspace, "comfyui"))).toBe(false);
});

test.each([
  ["workflow-run", 2300],
  ["wait-for-workflow", 550],
  ["interrupt-workflow", 450],
  ["show-output", 1000],
  ["upload-image", 700],
])("%s is listed in %d bytes", async (file, budget) => {
  const { default: tool } = await import(`../../src/tools/core/${file}.ts`);
  expect(Buffer.byteLength(JSON.stringify(listingOf(tool)))).toBeLessThanOrEqual(budget);
});
