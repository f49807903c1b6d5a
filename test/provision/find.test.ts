// Finding a model on the hubs, and fetching the very file that was found.
import { expect, spyOn, test } from "bun:test";
import * as dns from "node:dns/promises";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { candidateFolders } from "../../src/features/models/download/place.ts";
import { transfer } from "../../src/features/models/download/transfer.ts";
import { checkHop } from "../../src/services/hubs/hosts.ts";
import { findRemote } from "../../src/services/hubs/remote.ts";
import { HF, HF_PATH, host, published, safetensors, site } from "./hub.ts";
import { civitaiRoutes, huggingFaceRoutes } from "./hub-search.ts";

const many = (make) => Array.from({ length: 60 }, (_, n) => make(n));
const REPOSITORIES = [
  ...many((n) => ({ id: `chat/inkling-${n}`, pipeline_tag: "text-generation", files: ["model.gguf"] })),
  { id: "acme/ink-flux", tags: ["lora"], cardData: { base_model: "bfl/FLUX.1-dev" }, files: ["ink.safetensors"] },
  {
    id: "acme/ink",
    tags: ["lora", "license:mit"],
    gated: "auto",
    cardData: { base_model: ["stabilityai/stable-diffusion-xl-base-1.0"], instance_prompt: "inky\nlines" },
    files: ["README.md", "ink.ckpt", "my ink.safetensors"],
  },
];
const MODELS = [
  ...many((n) => ({
    name: `Ink mix ${n}`,
    type: "Checkpoint",
    versions: [{ baseModel: "SD 1.5", files: ["mix.safetensors"] }],
  })),
  {
    name: "Ink wash",
    type: "LORA",
    allowCommercialUse: [],
    versions: [
      { baseModel: "Flux.1 D", files: ["wash_flux.safetensors"] },
      { baseModel: "Pony", trainedWords: ["sumi-e"], files: ["wash.safetensors", "wash_fp8.safetensors"] },
    ],
  },
  {
    name: "Kit",
    type: "Checkpoint",
    versions: [
      {
        files: ["Diffusion Model", "Text Encoder", "Enhancement LoRA"].map((type) => ({
          type,
          name: `${type}.safetensors`,
        })),
      },
    ],
  },
];

async function hubs() {
  const civitai = await host(civitaiRoutes(MODELS));
  return { civitai, ...(await site(huggingFaceRoutes(REPOSITORIES), { COMFYUI_CIVITAI_URL: civitai.url })) };
}

test("both hubs are searched past their first page, and a download keeps its triggers and source", async () => {
  const s = await hubs();
  const { text, data } = await s.call("find_models", { query: "ink", family: "sdxl", kind: "LoRA" });
  expect(text).toMatchInlineSnapshot(`
    "Hugging Face:
    - "acme/ink": for "stable-diffusion-xl-base-1.0", licence "mit", triggers "inky lines", needs a token
      https://huggingface.co/acme/ink/resolve/main/my%20ink.safetensors ("my ink.safetensors", 1.07 kB, loras)
    Civitai:
    - "Ink wash v1": for "Pony", licence "no commercial use", triggers "sumi-e"
      https://civitai.com/api/download/models/71?fileId=161 (wash.safetensors, 1.07 kB, loras)
      https://civitai.com/api/download/models/71?fileId=162 (wash_fp8.safetensors, 1.07 kB, loras)
    comfyui_download_model takes these links."
  `);
  for (const { files } of data.models) await s.call("download_model", { url: files.at(-1).url, folder: "loras" });
  expect(readFileSync(s.model("loras/wash_fp8.safetensors"))).toEqual(safetensors(1000, 162));
  const { details } = (await s.call("list_models", { folder: "loras" })).data.folders.loras;
  expect(details.filter(({ source }) => source)).toMatchObject([
    { name: "my ink.safetensors", family: "SDXL", triggers: ["inky lines"], source: "https://huggingface.co/acme/ink" },
    { base: "Pony", triggers: ["sumi-e"], source: "https://civitai.com/models/61?modelVersionId=71" },
  ]);
});

test("a hub that fails is named, and the other still answers", async () => {
  const s = await hubs();
  s.hub.routes["/api/models"] = { json: { error: "no list" } };
  const { data, isError } = await s.call("find_models", { query: "wash", family: "Pony" });
  expect([data.failed, data.models.map(({ title }) => title), isError]).toEqual([
    ["Hugging Face"],
    ["Ink wash v1"],
    false,
  ]);
  expect(new URLSearchParams(s.civitai.requests[0].search).getAll("baseModels")).toEqual(["Pony"]);
  for (const args of [{}, { family: "Dall-E" }, { query: "a", kind: "hat" }])
    expect((await s.call("find_models", args)).data.code).toBe("invalid_argument");
});

test("fileId chooses the file and its type the folder, on any of Civitai's domains", async () => {
  const s = await hubs();
  const plan = async (id) =>
    (
      await s.call("download_model", {
        url: `https://civitai.green/api/download/models/72?fileId=${id}`,
        dry_run: true,
      })
    ).data;
  expect([await plan(163), await plan(164), await plan(165), await plan(1)]).toMatchObject([
    { folder: "diffusion_models", filename: "Diffusion Model.safetensors" },
    { folder: "text_encoders" },
    { folder: "loras" },
    { code: "not_found" },
  ]);
});

test("a repository's files are read from every page", async () => {
  const link = '<https://hub.invalid/api/models/acme/demo/tree/main?recursive=true&cursor=2>; rel="next"';
  const s = await site({
    [`${HF_PATH}/z.safetensors`]: published(safetensors(1000)),
    "/api/models/acme/demo/tree/main": (query) =>
      query.has("cursor") ? { json: [{ path: "z.safetensors" }] } : { json: [{ path: "a.png" }], headers: { link } },
  });
  await s.call("download_model", { url: "hf.co/acme/demo", folder: "vae" });
  expect(s.onDisk()).toEqual(["z.safetensors"]);
});

test("a file too large for one answer comes in ranges, and a pause that the host asks for is no failure", async () => {
  const bytes = safetensors(2500);
  let refusals = 1;
  const s = await site({
    [`${HF_PATH}/big.safetensors`](_, { headers: { range = "" } }) {
      const [from = 0, to = bytes.length - 1] = range.match(/\d+/g) ?? [];
      if (to - from >= 1000) return { status: 400 };
      return from > 0 && refusals-- > 0 ? { status: 429, headers: { "retry-after": "0" } } : published(bytes);
    },
  });
  const remote = await findRemote({ url: `${HF}/big.safetensors` }, s.context);
  await transfer(remote, s.model("big.safetensors"), s.context, { stallMs: 30_000, retryMs: [1, 1], rangeBytes: 1000 });
  expect(readFileSync(s.model("big.safetensors"))).toEqual(bytes);
  expect(refusals).toBeLessThan(0);
});

test("a name that a proxy resolves to an address of its own is allowed, over https only", async () => {
  const { settings } = (await site()).context;
  const lookup = spyOn(dns, "lookup");
  const verdict = (link, ...addresses) => {
    lookup.mockResolvedValue(addresses.map((address) => ({ address })));
    return checkHop(new URL(link), settings).then(
      () => "allowed",
      ({ code }) => code,
    );
  };
  try {
    expect(await verdict("https://cdn.invalid/", "198.18.0.7", "fc00::7")).toBe("allowed");
    expect(await verdict("http://cdn.invalid/", "198.18.0.7")).toBe("not_allowed");
    expect(await verdict("https://cdn.invalid/", "198.19.0.7", "10.0.0.7")).toBe("not_allowed");
    expect(await verdict("https://198.18.0.7/")).toBe("not_allowed");
  } finally {
    lookup.mockRestore();
  }
});

test.each([
  ["loras", "drive/Lora models/loras output/loras", "drive/Lora"],
  ["diffusion_models", "drive/unet models/unet models/diffusion_models", "drive/unet"],
  ["diffusion_models", "models/unet models/diffusion_models drive/diffusion_models", "models/diffusion_models"],
])("of the folders for %s, %s, a download goes to %s", async (folder, listed, expected) => {
  const { root, context } = await site();
  const paths = listed.split(" ").map((path) => join(root, path));
  for (const path of paths) mkdirSync(path, { recursive: true });
  spyOn(context.comfy.files, "modelPaths").mockResolvedValue(paths);
  expect((await candidateFolders(folder, context))[0]).toBe(join(root, expected));
});

test.each([{ "retry-after": "3600" }, { ratelimit: '"api";r=0;t=3600' }])(
  "a long wait is told: %j",
  async (headers) => {
    const s = await hubs();
    s.hub.routes["/api/models"] = { status: 429, headers };
    expect((await s.call("find_models", { query: "wash" })).text).toContain("Try again in 60 min");
    expect(s.hub.requests).toHaveLength(1);
  },
);

test("a quota that is not used up is not taken for the time to wait", async () => {
  const s = await hubs();
  s.hub.routes["/api/models"] = { status: 503, headers: { ratelimit: '"api";r=499;t=3600' } };
  expect((await s.call("find_models", { query: "wash" })).text).toContain("Try again later");
});
