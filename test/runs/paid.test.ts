import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "../support/easel.ts";
import { describeShared, SHARED } from "../support/needs.ts";
import { pathsIn } from "../support/scratch.ts";
import { colourImage, node, saved, setup, solid } from "./setup.ts";

const KEY = "partner-key-0123456789abcdef";
const PAID = { workflow_ref: "template:default/api_dall_e_3" };
const tokenIn = ({ text }) => /confirm: "(\w+)"/.exec(text)?.[1];
const budget = (dollars) => ({ env: { COMFY_PARTNER_API_KEY: KEY, COMFYUI_MAX_SPEND_USD: `${dollars}` } });
const answering = (answer, plans = []) => ({ approve: async (plan) => plans.push(plan) && answer });

async function onToken({ call }, args = PAID) {
  const asked = await call("workflow_run", args);
  return tokenIn(asked) ? call("workflow_run", { ...args, confirm: tokenIn(asked) }) : asked;
}

test("a dry run gives the price for the chosen settings, and asks no one", async () => {
  const plans = [];
  const { call, mock } = await setup({ caller: answering("yes", plans) });
  const price = async (more) => (await call("workflow_run", { ...PAID, dry_run: true, ...more })).text;
  expect(await price()).toContain("api, about $0.04");
  expect(await price({ overrides: { quality: "hd" } })).toContain("$0.08");
  expect(await price({ sweep: { quality: ["standard", "hd"], seed: [1, 2] } })).toContain("4 runs: api, about $0.24");
  expect([plans, mock.submitted]).toEqual([[], []]);
});

test("the person's yes runs it, and their no does not", async () => {
  const plans = [];
  const { call, another, mock } = await setup({ ...budget(0), caller: answering("no", plans) });
  expect((await call("workflow_run", PAID)).text).toContain("declined");
  expect(plans[0]).toMatch(/\$0\.04.*OpenAIDalle3/s);
  expect(mock.submitted).toEqual([]);
  expect((await (await another({}, answering("yes"))).call("workflow_run", PAID)).data.status).toBe("succeeded");
});

test("by default no token spends money, and the reply names the setting", async () => {
  const { call, mock } = await setup();
  const reply = await call("workflow_run", { ...PAID, confirm: "0123456789ab" });
  expect(reply.text).toMatch(/\$0\.04.*COMFYUI_MAX_SPEND_USD/s);
  expect([tokenIn(reply), mock.submitted]).toEqual([undefined, []]);
});

test("a token is good once, and for its own plan only", async () => {
  const { call, mock, another } = await setup(budget(5));
  const confirm = tokenIn(await call("workflow_run", PAID));
  await call("workflow_run", { ...PAID, confirm, overrides: { "1.prompt": "something else" } });
  await call("workflow_run", { ...PAID, confirm, sweep: { seed: [1, 2] } });
  expect(mock.submitted).toHaveLength(0);
  await (await another()).call("workflow_run", { ...PAID, confirm });
  await call("workflow_run", { ...PAID, confirm });
  expect(mock.submitted).toHaveLength(1);
});

test("the day's spending adds up across processes, also when they spend at once", async () => {
  const { another, mock, call } = await setup(budget(0.12));
  const processes = await Promise.all([1, 2, 3, 4, 5].map(() => another()));
  const tokens = [];
  for (const _ of processes) tokens.push(tokenIn(await call("workflow_run", PAID)));
  await Promise.all(
    processes.map((each, n) => each.call("workflow_run", { ...PAID, confirm: tokens[n], max_images: 0 })),
  );
  expect(mock.submitted).toHaveLength(3);
  expect((await call("workflow_run", PAID)).text).toContain("$0.12 is spent");
});

test("a sweep needs consent for its total", async () => {
  const product = await setup(budget(0.1));
  expect((await onToken(product, { ...PAID, sweep: { seed: [1, 2, 3] } })).text).toContain("$0.12");
  expect(product.mock.submitted).toEqual([]);
  await onToken(product, { ...PAID, sweep: { seed: [1, 2] } });
  expect(product.mock.submitted).toHaveLength(2);
});

test("an unflagged node that takes a credential needs the person, and nothing is uploaded before", async () => {
  const { mock, put, call, uploads, another } = await setup(budget(100));
  mock.nodes.add("Upscaler", { input: { required: { image: ["IMAGE"], api_key: ["STRING"] } }, output: ["IMAGE"] });
  const graph = {
    1: node("LoadImage", { image: "example.png" }),
    2: node("Upscaler", { image: ["1", 0], api_key: "" }),
    3: saved("2"),
  };
  const args = { workflow_ref: put("a.json", graph), overrides: { image: put("cat.png", solid([1, 2, 3])) } };
  expect((await onToken({ call }, args)).text).toMatch(/May be paid.*Upscaler/);
  expect([mock.submitted, uploads()]).toEqual([[], 0]);
  await (await another({}, answering("yes"))).call("workflow_run", args);
  expect(mock.submitted[0].extra_data.api_key_comfy_org).toBeUndefined();
});

test("no third-party node is promised to be free", async () => {
  const { mock, runGraph } = await setup();
  mock.nodes.add("Noise", { input: {}, output: ["IMAGE"] });
  const { text } = await runGraph({ 1: node("Noise", {}), 2: saved("1") }, { dry_run: true });
  expect([text.includes("not vouched for"), text.includes("free")]).toEqual([true, false]);
});

test("the partner key goes with a paid graph alone, and into no reply, progress or file", async () => {
  const plans = [];
  const { call, runGraph, mock, env, progress } = await setup({ ...budget(0), caller: answering("yes", plans) });
  const replies = [
    await call("workflow_run", { ...PAID, dry_run: true }),
    await runGraph({ 1: colourImage(0), 2: saved("1") }),
  ];
  replies.push(await call("workflow_run", PAID), await call("workflow_run", { ...PAID, sweep: { seed: [1] } }));
  expect(mock.submitted.map(({ extra_data }) => extra_data.api_key_comfy_org)).toEqual([undefined, KEY, KEY]);
  // Repeated, so that the cut of a long message falls inside one.
  mock.faults.failNode = { node: "OpenAIDalle3", message: `${KEY} `.repeat(100) };
  replies.push(await call("workflow_run", PAID), await call("workflow_run", { ...PAID, sweep: { seed: [2] } }));
  replies.push(
    await call("logs"),
    await call("show_output"),
    await call("workflow_run", { workflow_ref: "run:last", dry_run: true }),
  );

  const files = pathsIn(env.HOME).map((name) => join(env.HOME, name));
  const stored = files.map((path) => readFileSync(path, "latin1"));
  const said = JSON.stringify([replies.map(({ text, data }) => [text, data]), plans, progress]);
  expect(stored.length).toBeGreaterThan(4);
  expect([said, ...stored].filter((text) => text.includes(KEY.slice(0, 10)))).toEqual([]);
});

test("the executable prices a run, and spends on a token", async () => {
  const { env, mock } = await setup(budget(0.05));
  const client = await connect(env);
  await onToken(client);
  expect((await onToken(client)).text).toContain("$0.04 is spent");
  expect(mock.submitted).toHaveLength(1);
});

describeShared("the gallery's paid templates", () => {
  test("none is queued without consent, and 95% get a price", async () => {
    const objectInfo = join(SHARED, "corpus/object_info.core.json");
    const folder = join(SHARED, "corpus/templates");
    const classes = JSON.parse(readFileSync(objectInfo, "utf8").replace(/\b(NaN|Infinity)\b/g, "0"));
    const { call, mock } = await setup({ mock: { objectInfo, templates: join(folder, "workflows") }, ...budget(0) });
    const tally = { paid: 0, asked: 0, unpriced: [] };
    for (const name of readdirSync(join(folder, "expected"))) {
      const nodes = Object.values(JSON.parse(readFileSync(join(folder, "expected", name), "utf8")).prompt);
      if (!nodes.some(({ class_type }) => classes[class_type]?.api_node)) continue;
      // With its input files in place, consent is all that stands between a template and the queue.
      for (const { inputs } of nodes.filter(({ class_type }) => /^Load(Image|Video|Audio)/.test(class_type))) {
        const file = inputs.image ?? inputs.file ?? inputs.audio;
        if (file && typeof file === "string") mock.files.input.write(file, "");
      }
      const workflow_ref = `template:default/${name.slice(0, -".json".length)}`;
      tally.paid++;
      if ((await call("workflow_run", { workflow_ref })).text.includes("needs consent")) tally.asked++;
      const { text } = await call("workflow_run", { workflow_ref, dry_run: true });
      if (!/Cost: (api|mixed), [^\n]*\$\d/.test(text)) tally.unpriced.push(name);
    }
    console.log(`${tally.paid} paid templates: ${tally.asked} reached consent, ${tally.unpriced.length} have no price`);
    expect(mock.submitted).toEqual([]);
    expect(tally.asked / tally.paid).toBeGreaterThan(0.75);
    expect(tally.unpriced.length / tally.paid).toBeLessThanOrEqual(0.05);
  });
});
