import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { mayBeHosted } from "../../src/features/cost/hosted.ts";
import { node, saved, setup, solid } from "../runs/setup.ts";
import { connect } from "../support/easel.ts";
import { withManager } from "../support/plugins.ts";
import { AGREES, tokenIn } from "../support/replies.ts";

const PAID = { workflow_ref: "template:default/api_dall_e_3", max_images: 0 };
const BUDGET = { COMFY_PARTNER_API_KEY: "partner-key-0123456789", COMFYUI_MAX_SPEND_USD: "5" };
const taking = (name, spec = ["STRING"]) => ({ input: { required: { [name]: spec } } });

test.each([
  ["Chat", taking("openrouter_key"), true],
  ["FluxPro_fal", { category: "FAL/Image" }, true],
  ["OpenAIImageEditNode", { category: "image/ai" }, true],
  ["Describe", { python_module: "custom_nodes.ComfyUI-Cloud-APIs" }, true],
  ["easy stableDiffusion3API", {}, true],
  ["Caption", taking("model", [["gpt-4o", "gpt-4o-mini"]]), true],
  ["Caption", taking("base_url", ["STRING", { default: "https://api.example.invalid/v1" }]), true],
  ["Caption", { description: "Put your API key in config.json." }, true],
  ["Caption", taking("max_tokens", ["INT"]), false],
  ["OllamaGenerate", { category: "Ollama API" }, false],
  ["MediaPipeFaceMesh", {}, false],
  ["RemapImageRange", taking("falloff", ["FLOAT"]), false],
  ["LoadModel", taking("name", [["gemini-style.safetensors"]]), false],
])("whether %s %j may be paid", (type, def, expected) => {
  expect(mayBeHosted(type, { input: {}, ...def })).toBe(expected);
});

test("the person can approve a node pack once, for that pack alone, and it can be taken back", async () => {
  const { mock, put, call, another } = await setup({ env: BUDGET });
  const [first, second, other] = [
    ["FluxPro_fal", "fal"],
    ["Kling_fal", "fal"],
    ["Gemini", "gemini"],
  ].map(([type, pack]) => {
    mock.nodes.add(type, { output: ["IMAGE"], python_module: `custom_nodes.${pack}` });
    return { workflow_ref: put(`${type}.json`, { 1: node(type, {}), 2: saved("1") }), max_images: 0 };
  });
  const person = await another({}, AGREES);
  const outcome = async (args) => (await call("workflow_run", args)).data.code ?? "ran";

  const asked = await call("workflow_run", { ...first, trust_packs: true });
  expect([asked.text, tokenIn(asked)]).toEqual([expect.stringContaining("From now on"), undefined]);
  await person.call("workflow_run", first);
  expect(await outcome(first)).toBe("needs_consent");
  await person.call("workflow_run", { ...first, trust_packs: true });
  expect([await outcome(second), await outcome(other)]).toEqual(["ran", "needs_consent"]);
  expect([await outcome({ ...first, trust_packs: false }), await outcome(second)]).toEqual(
    Array(2).fill("needs_consent"),
  );
  expect(mock.submitted).toHaveLength(3);
});

test.each([
  ["0.3.67", 0],
  ["0.3.68", 1],
])("ComfyUI %s is sent the partner key %d times", async (version, times) => {
  const { call, mock } = await setup({ mock: { version }, env: BUDGET, caller: AGREES });
  const { data } = await call("workflow_run", PAID);
  expect([mock.submitted.length, data.code]).toEqual([times, times ? undefined : "not_allowed"]);
});

test("consent to pay ends when the input file changes, even at the same size", async () => {
  const { call, mock, put, another, uploads } = await setup({ env: BUDGET });
  const price_badge = { engine: "jsonata", expr: '{"type":"usd","usd":0.1}', depends_on: {} };
  mock.nodes.add("Restyle", { ...taking("image", ["IMAGE"]), output: ["IMAGE"], api_node: true, price_badge });
  const graph = { 1: node("LoadImage", { image: "" }), 2: node("Restyle", { image: ["1", 0] }), 3: saved("2") };
  const withTail = (byte) => Buffer.concat([solid([1, 2, 3]), Buffer.of(byte)]);
  const args = { workflow_ref: put("w.json", graph), overrides: { image: put("in.png", withTail(0)) } };

  const confirm = tokenIn(await call("workflow_run", args));
  writeFileSync(args.overrides.image, withTail(1));
  expect([confirm, (await call("workflow_run", { ...args, confirm })).data.code]).toEqual([
    expect.any(String),
    "needs_consent",
  ]);
  const slowReader = await another({}, { approve: async () => put("in.png", withTail(2)) && "yes" });
  expect((await slowReader.call("workflow_run", args)).isError).toBe(true);
  expect([uploads(), mock.submitted]).toEqual([0, []]);
});

test("consent to pay ends when run:last gives another text, or a name on the server another file", async () => {
  const { call, mock, put, runGraph, another } = await setup({ env: BUDGET });
  const price_badge = { engine: "jsonata", expr: '{"type":"usd","usd":0.1}', depends_on: {} };
  const input = { required: { image: ["IMAGE"], prompt: ["STRING"] } };
  mock.nodes.add("Restyle", { input, output: ["IMAGE"], api_node: true, price_badge });
  const graph = {
    1: node("LoadImage", { image: "" }),
    2: node("Restyle", { image: ["1", 0], prompt: "" }),
    3: saved("2"),
  };
  const args = { workflow_ref: put("w.json", graph), overrides: { image: "in.png", "2.prompt": "run:last" } };
  mock.nodes.add("Say", { ...taking("words"), output_node: true }, ({ inputs }) => ({ ui: { text: [inputs.words] } }));
  const say = (words) => runGraph({ 1: node("Say", { words }) });
  async function store(colour) {
    const body = new FormData();
    body.set("image", new File([solid(colour)], "in.png"));
    body.set("overwrite", "true");
    await fetch(`${mock.url}/upload/image`, { method: "POST", body });
  }
  const paid = () => mock.submitted.flatMap(({ prompt }) => prompt[2]?.inputs.prompt ?? []);
  async function confirmedAfter(change) {
    const confirm = tokenIn(await call("workflow_run", args));
    await change();
    return (await call("workflow_run", { ...args, confirm })).data.code ?? "ran";
  }

  await Promise.all([say("a fox"), store([1, 2, 3])]);
  expect(await confirmedAfter(() => say("an owl"))).toBe("needs_consent");
  expect(await confirmedAfter(() => store([4, 5, 6]))).toBe("needs_consent");
  expect(await confirmedAfter(() => say("an owl"))).toBe("ran");
  await say("a hare");
  const slowReader = await another({}, { approve: () => say("a wolf").then(() => "yes") });
  await slowReader.call("workflow_run", args);
  expect(paid()).toEqual(["an owl", "a hare"]);

  // A video on the server stands for its last frame.
  args.overrides = { image: "in.mp4", "2.prompt": "a fox" };
  mock.files.input.write("in.mp4", Buffer.from("one film"));
  expect(await confirmedAfter(() => mock.files.input.write("in.mp4", Buffer.from("another")))).toBe("needs_consent");
});

test("declining at once gives no token that stops another's job or writes outside", async () => {
  const { env, mock } = await withManager();
  mock.faults.hold = true;
  const prompt = { 1: node("EmptyImage", { width: 8, height: 8, batch_size: 1, color: 0 }), 2: saved("1") };
  await fetch(`${mock.url}/prompt`, { method: "POST", body: JSON.stringify({ prompt }) });
  const program = [process.execPath, `${import.meta.dir}/../../src/main.ts`];
  const { client, call } = await connect(env, { program, capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "decline" }));
  for (const reply of [
    await call("process", { action: "restart" }),
    await call("list_packs", { action: "generate_skill", source: "glow", install_in: "../skills" }),
  ])
    expect([reply.text, tokenIn(reply)]).toEqual([expect.stringMatching(/^Nothing was done/), undefined]);
  expect(mock.queue.running).toBeTruthy();
});
