// What a plan offers for a model with no link, and what is said of memory.
import { expect, spyOn, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isSameModel } from "../../src/features/models/names.ts";
import { scratch } from "../support/scratch.ts";
import { HF, HF_PATH, published, safetensors, site } from "./hub.ts";
import { huggingFaceRoutes } from "./hub-search.ts";

const graph = (ckpt_name, more = {}) => ({
  1: { class_type: "CheckpointLoaderSimple", inputs: { ckpt_name } },
  2: { class_type: "EmptyLatentImage", inputs: { width: 64, height: 64, batch_size: 1 } },
  3: { class_type: "VAEDecode", inputs: { samples: ["2", 0], vae: ["1", 2] } },
  4: { class_type: "SaveImage", inputs: { images: ["3", 0], filename_prefix: "x" } },
  ...more,
});

async function withFiles(files, workflow, routes, options) {
  const s = await site(routes, {}, options);
  mkdirSync(s.model("checkpoints"), { recursive: true });
  for (const [name, size] of Object.entries(files)) writeFileSync(s.model("checkpoints", name), safetensors(size));
  writeFileSync(join(s.workspace, "w.json"), JSON.stringify(workflow));
  return s;
}

test.each([
  ["flux1-dev.safetensors", "sub/flux1-dev-Q4_K_S.gguf", true],
  ["wan2.2_high_14B_fp8_scaled.safetensors", "Wan2.2-High-14B-bf16.safetensors", true],
  ["t5xxl_fp8_e4m3fn.safetensors", "t5xxl_fp16.safetensors", true],
  ["wan2.2_high_14B.safetensors", "wan2.2_low_14B.safetensors", false],
  ["mix_8.safetensors", "mix_4.safetensors", false],
  ["qwen_3_4b.safetensors", "qwen_3_8b.safetensors", false],
])("%s and %s are one model: %p", (one, other, isSame) => {
  expect(isSameModel(one, other)).toBe(isSame);
});

test("a model with no link gets candidates: installed, in a template, on a hub; and none is taken", async () => {
  const templates = scratch();
  const models = [
    { name: "moss_mix_bf16.safetensors", directory: "checkpoints", url: `${HF}/moss_mix_bf16.safetensors` },
  ];
  writeFileSync(join(templates, "index.json"), JSON.stringify([{ templates: [{ name: "gone" }, { name: "forest" }] }]));
  writeFileSync(
    join(templates, "forest.json"),
    JSON.stringify({ version: 0.4, nodes: [{ id: 1, type: "Note" }], links: [], models }),
  );
  const routes = huggingFaceRoutes([
    { id: "acme/moss-mix", files: ["moss_mix_fp16.safetensors", "moss_other.safetensors"] },
  ]);
  const s = await withFiles({ "moss_mix_fp8.safetensors": 100 }, graph("moss_mix_fp16.safetensors"), routes, {
    templates,
  });
  const { text, data } = await s.call("apply_manifest", { workflow_ref: "w.json" });
  expect(data.items).toMatchObject([
    {
      state: "unresolved",
      candidates: [
        { from: "installed", name: "moss_mix_fp8.safetensors" },
        { from: "Hugging Face", url: "https://huggingface.co/acme/moss-mix/resolve/main/moss_mix_fp16.safetensors" },
        { from: "template", url: models[0].url },
      ],
    },
  ]);
  expect(text).toContain("  - installed: moss_mix_fp8.safetensors");
  expect(s.onDisk()).toEqual(["moss_mix_fp8.safetensors"]);
});

function withMemory({ context }, vram, ram) {
  const devices = [{ name: "gpu", type: "cuda", vram_total: vram, vram_free: vram }];
  spyOn(context.comfy, "stats").mockResolvedValue({ system: { ram_total: ram }, devices });
}

test("weights too large for the GPU get advice and a smaller precision, and still run", async () => {
  const files = { "m_fp16.safetensors": 400_000, "m_fp8.safetensors": 200_000, "m_nf4.safetensors": 100_000 };
  const s = await withFiles(files, graph("m_fp16.safetensors"));
  expect((await s.call("get_workflow", { workflow_ref: "w.json" })).text).not.toContain("Memory");
  withMemory(s, 1.2 * 2 ** 30 + 300_000, 64e9);
  const { text, data } = await s.call("get_workflow", { workflow_ref: "w.json" });
  expect(text).toContain(
    "Memory, estimated from file sizes: checkpoints/m_fp16.safetensors is 400 kB against 1.29 GB of VRAM, so it may run slowly. checkpoints/m_fp8.safetensors is 200 kB and installed.",
  );
  expect(data.runnable).toBe(true);
  await s.call("workflow_run", { workflow_ref: "w.json", await: false });
  expect(s.mock.submitted[0].prompt[1].inputs.ckpt_name).toBe("m_fp16.safetensors");
});

test("a plan weighs what it would download against RAM, and is not refused", async () => {
  const s = await withFiles({}, {}, { [`${HF_PATH}/big.safetensors`]: published(safetensors(1000), { claims: 2e8 }) });
  withMemory(s, 24e9, 4.4e9);
  const manifest = `models:\n  - url: ${HF}/big.safetensors\n    folder: checkpoints\n`;
  const { text, data } = await s.call("apply_manifest", { manifest, dry_run: true });
  expect([data.state, text]).toEqual([
    "planned",
    expect.stringContaining("All weights are 200 MB against 4.4 GB of RAM"),
  ]);
});
