// A ComfyUI, an install and a workspace with secrets planted throughout, and stand-ins for every outside service.
import { join } from "node:path";
import { bridgePlugin } from "../../src/mock/bridge.ts";
import { comfyRoot, HF, HF_PATH, host, published, safetensors } from "../provision/hub.ts";
import { node, saved, solid } from "../runs/setup.ts";
import { easel, mockComfy } from "../support/easel.ts";
import { localInstall, published as release, writeFiles } from "../support/install.ts";
import { scriptedTab } from "../support/plugins.ts";
import { mockRegistry } from "../support/registry.ts";

export const IN_SETTINGS = {
  COMFY_API_KEY: "Gate7Key4Proxy9Zq",
  COMFYUI_PASSWORD: "Tr0ub4dor&3xyzzy",
  COMFY_PARTNER_API_KEY: "Partner5Key8Wv2Lm",
  COMFYUI_BRIDGE_TOKEN: "Bridge3Token6Hn1Xc",
  HF_TOKEN: "Hub2Token7Rt5Yb",
  CIVITAI_TOKEN: "Civ9Token4Pk8Df",
};

export const TYPED = {
  /** Longer than a reply shows of a value. */
  named: `Nm4${"q7Zr".repeat(40)}`,
  fed: "Fed6Through2Primitive",
  shaped: `sk-proj-${"Ab3dE".repeat(9)}`,
  inAddress: "Query8Token3Jw5Ua",
  inLogin: "Login1Word9Ke4Os",
  fedInCall: "Fed4In7Call3Ty",
  onCanvas: `Cv8${"w3Ks".repeat(40)}`,
  fedOnCanvas: "Fed7On2Canvas5Qb",
  inCall: "Call5Given7Mi2Vg",
};

const TEXT = ["STRING", { default: "" }];
const HOSTED = {
  python_module: "custom_nodes.hosted",
  input: { required: { prompt: TEXT, openrouter_key: TEXT, password: TEXT, extra: TEXT, endpoint: TEXT } },
  output: ["IMAGE"],
};

export function keyedGraph(more = {}) {
  const endpoint = `https://example.invalid/v1?api_key=${TYPED.inAddress}`;
  const inputs = { prompt: "a fox", openrouter_key: TYPED.named, password: ["2", 0], extra: TYPED.shaped, endpoint };
  return {
    1: node("Hosted", { ...inputs, ...more }),
    2: node("PrimitiveString", { value: TYPED.fed }),
    3: saved("1"),
  };
}

/** Its node and its model are missing, which is what tempts a tool to look things up. */
const NEEDY = {
  nodes: [
    { id: 1, type: "PrivateNode", inputs: [{ name: "model", type: "MODEL", link: 1 }], widgets_values: [TYPED.shaped] },
    {
      id: 2,
      type: "CheckpointLoaderSimple",
      outputs: [{ name: "MODEL", type: "MODEL", links: [1] }],
      widgets_values: ["m.safetensors"],
      properties: {
        models: [
          { name: "m.safetensors", directory: "checkpoints", url: `${HF}/m.safetensors?token=${TYPED.inAddress}` },
        ],
      },
    },
  ],
  links: [[1, 2, 0, 1, 0, "MODEL"]],
};

export function addNodes({ nodes }) {
  nodes.add("PrimitiveString", { input: { required: { value: TEXT } }, output: ["STRING"] });
  nodes.add("Hosted", HOSTED);
  nodes.add("Echo", { ...HOSTED, input: { required: { api_key: TEXT } }, output: [], output_node: true });
}

async function serverWithTab(root) {
  const mock = await mockComfy({ root, plugins: [await bridgePlugin({ token: IN_SETTINGS.COMFYUI_BRIDGE_TOKEN })] });
  await scriptedTab(mock, { ask: () => ({ hidden: false }), answer: () => ({ state: "answered", answer: "a" }) });
  addNodes(mock);
  return mock;
}

/** With `python`, the install has a real environment. `server` is a mock that has its own tab. The person agrees to every plan, which `plans` collects. */
export async function openWorld({ env, python = false, server } = {}) {
  const packs = [release("kit", { "1.0.0": { "requirements.txt": "tint" } })];
  const hub = await host({ [`${HF_PATH}/m.safetensors`]: published(safetensors(2000)) });
  const [root, registry] = [comfyRoot(), mockRegistry(packs)];
  const mock = server ?? (await serverWithTab(root));

  const plans = [];
  const caller = { approve: async (plan) => plans.push(plan) && "yes" };
  const hubs = ["HF_ENDPOINT", "COMFYUI_CIVITAI_URL", "COMFYUI_GITHUB_API_URL", "COMFYUI_OSV_URL"];
  const settings = {
    ...IN_SETTINGS,
    COMFYUI_USER: "ann",
    COMFYUI_REGISTRY_URL: registry.url,
    ...Object.fromEntries(hubs.map((name) => [name, hub.url])),
    ...env,
  };
  const product = python
    ? await localInstall({ url: mock.url, wheels: [{ name: "tint", version: "1.0" }], env: settings, caller })
    : { root, ...(await easel(mock.url, { COMFYUI_ROOT: root, ...settings }, caller)) };
  const { call, workspace } = product;
  writeFiles(workspace, {
    "keyed.json": JSON.stringify(keyedGraph()),
    "unkeyed.json": JSON.stringify(keyedGraph({ openrouter_key: "", extra: "" })),
    "failing.json": JSON.stringify({ 1: node("Echo", { api_key: TYPED.named }) }),
    "needy.json": JSON.stringify(NEEDY),
    "picture.png": solid([9, 9, 9]),
  });
  // Another process prepares, so that the one under test has seen no secret yet.
  const earlier = await easel(mock.url, product.env, caller);
  const copy = await earlier.call("save_workflow", { workflow_ref: "keyed.json", output_file_name: "server:keyed" });
  const first = await earlier.call("workflow_run", { workflow_ref: join(workspace, "keyed.json"), max_images: 0 });
  if (copy.isError || first.isError) throw new Error(copy.text + first.text);
  mock.faults.failNode = { node: "Echo", message: `401: ${TYPED.named} is no key` };
  mock.log(`Hosted: refused ${TYPED.shaped} and ${TYPED.named}; the proxy got ${Object.values(IN_SETTINGS).join(" ")}`);

  /** What the outside services have been asked. */
  const outside = () => [
    ...hub.requests.map(({ path }) => path),
    ...registry.requests,
    ...(product.index?.requests ?? []),
  ];
  return {
    ...product,
    call,
    mock,
    plans,
    outside,
    origins: [mock.url, hub.url, registry.url],
    runId: first.data.prompt_id,
  };
}
