// A made-up ComfyUI install of any size: a mock, and a folder with a Python environment and node packs.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Mock, startMock } from "../../../src/mock/index.ts";
import { paint } from "../../../src/mock/media/paint.ts";
import { encodePng } from "../../../src/mock/media/png.ts";
import { BUILT_IN } from "../../../src/mock/nodes/built-in.ts";
import { catalogueOf } from "../../../src/workflow/catalogue.ts";
import { liftForEditor } from "../../../src/workflow/for-editor.ts";
import type { Prompt } from "../../../src/workflow/prompt.ts";
import { fillHistory } from "./history.ts";
import { largeWorkflow } from "./large.ts";
import { times } from "./measure.ts";
import { outsideServices } from "./outside.ts";
import { freshHome } from "./stage.ts";

export interface Install {
  mock: Mock;
  env: ReturnType<typeof freshHome>;
  /** A finished job whose output is the large picture. */
  pictureJob: string;
}

function write(file: string, content: string | Uint8Array): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}

/** Text-to-image chains of six nodes, side by side. Node 4 is the first sampler, 5 its decoder. */
export function chains(nodes: number): Prompt {
  const chain = (first: number): [number, Prompt[string]][] => {
    const from = (offset: number, slot = 0): [string, number] => [`${first + offset}`, slot];
    const sampling = { seed: 1, steps: 1, cfg: 7, sampler_name: "euler", scheduler: "normal", denoise: 1 };
    return Object.entries({
      CheckpointLoaderSimple: { ckpt_name: "v1-5-pruned-emaonly-fp16.safetensors" },
      CLIPTextEncode: { text: `picture ${first}`, clip: from(0, 1) },
      EmptyLatentImage: { width: 64, height: 64, batch_size: 1 },
      KSampler: { ...sampling, model: from(0), positive: from(1), negative: from(1), latent_image: from(2) },
      VAEDecode: { samples: from(3), vae: from(0, 2) },
      SaveImage: { filename_prefix: "a", images: from(4) },
    }).map(([class_type, inputs], offset) => [first + offset, { class_type, inputs }]);
  };
  return Object.fromEntries(times(nodes / 6, (index) => chain(index * 6 + 1)).flat());
}

function furnishDisk(root: string, scale: number): void {
  execFileSync("python3", ["-m", "venv", "--without-pip", join(root, "venv")]);
  mkdirSync(join(root, "models/loras"), { recursive: true });
  const site = join(root, "venv/lib", readdirSync(join(root, "venv/lib"))[0] as string, "site-packages");
  // Real metadata has a few dozen headers, and then the package's whole README.
  const rest = `${"Classifier: Some :: Topic\n".repeat(40)}\n${"A line of the README.\n".repeat(500)}`;
  times(300 * scale, (n) =>
    write(join(site, `lib${n}-1.0.dist-info/METADATA`), `Name: lib${n}\nVersion: 1.0\n${rest}`),
  );
  times(60 * scale, (n) => {
    write(join(root, `custom_nodes/pack${n}/pyproject.toml`), `[project]\nname = "pack${n}"\nversion = "1.0.0"`);
    write(join(root, `custom_nodes/pack${n}/.tracking`), "pyproject.toml");
  });
}

function furnishWorkspace(folder: string, scale: number): void {
  const other = chains(3000 * scale);
  for (const { inputs } of Object.values(other)) if ("seed" in inputs) inputs.seed = 2;
  const rows = times(2000 * scale, (n) => `card ${n},a fox number ${n},${n}`);
  const settings = "Steps: 2, Sampler: Euler a, CFG scale: 5, Seed: 7, Size: 64x64, Model: v1-5-pruned-emaonly-fp16";
  const files = {
    "copy.json": "{}",
    "other.json": JSON.stringify(other),
    "groups.json": JSON.stringify(largeWorkflow()),
    "rows.csv": ["name,positive_prompt,seed", ...rows].join("\n"),
    "forge.txt": `a heron <lora:a-rather-long-name-42:0.7>\n${settings}`,
  };
  for (const [name, text] of Object.entries(files)) write(join(folder, name), text);
  const photo = encodePng([paint("hills", "1", 64, 64)], {});
  times(1000 * scale, (n) => write(join(folder, `photos/IMG_${n}.png`), photo));
}

/** 25 kB each. Catalogues grow because each pack's loaders repeat the list of models. */
export function addLoaders(mock: Mock, count: number): void {
  const choices = times(500, (n) => `folder/some-model-with-a-long-name-${n}.bin`.padStart(47, "x"));
  times(count, (n) => mock.nodes.add(`Loader${n}`, { input: { required: { pick: [choices] } }, output: ["THING"] }));
}

/**
 * At scale 1: a 100 MB catalogue, 5,000 LoRAs and saved workflows, 10,000 past jobs, 3,000 nodes, an 8K picture,
 * a table of 2,000 rows and a folder of 1,000 photos.
 */
export async function makeInstall(scale: number): Promise<Install> {
  const home = freshHome();
  const root = join(home.HOME, "ComfyUI");
  furnishDisk(root, scale);
  const mock = await startMock({ root });
  // It reports no Python, so that none can differ from the environment's.
  mock.faults.http.push({ path: "/system_stats", reply: 200, body: { system: { comfyui_version: mock.version } } });
  mock.models.loras = times(5000 * scale, (n) => `styles/a-rather-long-name-${n}.safetensors`);
  addLoaders(mock, 4000 * scale);

  const saved = mock.userData.text("workflows/text-to-image.json") ?? "";
  times(5000 * scale, (n) => mock.userData.write(`workflows/set ${n % 50}/portrait ${n}.json`, saved));
  const graph = liftForEditor(chains(3000 * scale), catalogueOf(BUILT_IN));
  write(join(home.PWD, "graph.json"), JSON.stringify(graph));

  const [width = 0, height = 0] = [7680, 4320].map((side) => Math.round(side * Math.sqrt(scale)));
  const picture = encodePng([paint("hills", "1", width, height)], { workflow: saved });
  mock.files.output.write("large.png", picture);
  write(join(home.PWD, "large.png"), picture);
  const [prompt, extra] = [chains(6), { extra_pnginfo: { workflow: JSON.parse(saved) } }];
  const ids = times(10_000 * scale, () => crypto.randomUUID());
  for (const [number, id] of ids.entries()) {
    const filename = id === ids.at(-1) ? "large.png" : `old_${number}.png`;
    mock.queue.history.set(id, {
      prompt: [number, id, prompt, extra, ["6"]],
      outputs: { 6: { images: [{ filename, subfolder: "", type: "output" }] } },
      status: { status_str: "success", completed: true, messages: [] },
      meta: {},
    });
  }

  furnishWorkspace(home.PWD, scale);
  const env = {
    ...home,
    ...outsideServices(scale),
    COMFYUI_SERVER_URL: mock.url,
    COMFYUI_SERVER_URL__GPU: (await startMock({})).url,
    COMFYUI_SERVER_URL__BUSY: (await startMock({ faults: { hold: true } })).url,
    COMFYUI_ROOT: root,
    COMFYUI_STATE_DIR: join(home.HOME, "state"),
  };
  (await fillHistory(env, 10_000 * scale)).state.close();
  return { mock, env, pictureJob: ids.at(-1) as string };
}
