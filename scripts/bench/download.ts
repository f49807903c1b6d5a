// A large download from loopback by the executable, against curl piped through sha256sum, and a resume after a kill.
// It needs curl, and room for the file in the temp folder.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { loadSettings } from "../../src/base/settings.ts";
import { startMock } from "../../src/mock/index.ts";
import { State } from "../../src/services/store/state.ts";
import { tasksUnderWay } from "../../src/services/work/records.ts";
import { head, inTurns, mebibytes, row, timed } from "./support/measure.ts";
import { EXECUTABLE, freshHome, start } from "./support/stage.ts";

const [BLOCK, BLOCKS, ROUNDS] = [1_000_000, 4000, 3];

/** One block that is a whole safetensors header, repeated. */
function modelOf(blocks: number) {
  const block = Buffer.from(crypto.getRandomValues(new Uint8Array(BLOCK)));
  const header = JSON.stringify({ w: { dtype: "U8", shape: [1], data_offsets: [0, 1] } });
  block.writeBigUInt64LE(BigInt(header.length));
  block.write(header, 8);
  function* from(first: number): Generator<Buffer> {
    for (let at = first; at < blocks * BLOCK; at += BLOCK - (at % BLOCK)) yield block.subarray(at % BLOCK);
  }
  const hash = createHash("sha256");
  for (const chunk of from(0)) hash.update(chunk);
  return { from, size: blocks * BLOCK, sha256: hash.digest("hex") };
}

const models = { small: modelOf(1), large: modelOf(BLOCKS) };
const server = createServer(({ url, headers }, reply) => {
  const { from, size, sha256 } = url?.includes("small") ? models.small : models.large;
  const first = Number(/\d+/.exec(headers.range ?? "0")?.[0]);
  const range = headers.range && { "content-range": `bytes ${first}-${size - 1}/${size}` };
  reply.writeHead(range ? 206 : 200, { ...range, "content-length": size - first, "x-linked-etag": sha256 });
  pipeline(Readable.from(from(first), { highWaterMark: 1 }), reply).catch(() => {});
}).listen(0, "127.0.0.1");
await new Promise((resolve) => server.once("listening", resolve));
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

const home = freshHome({ COMFYUI_DOWNLOAD_ALLOW_HOSTS: "127.0.0.1" });
const folder = join(home.HOME, "models", "loras");
mkdirSync(folder, { recursive: true });
const mock = await startMock({ root: home.HOME });
const env = {
  ...home,
  COMFYUI_SERVER_URL: mock.url,
  COMFYUI_MODELS_DIR: join(home.HOME, "models"),
  COMFYUI_STATE_DIR: join(home.HOME, "state"),
};

const state = new State(loadSettings(env));

/** The worker that the command has started, which does the download. */
async function workerPid(): Promise<number | undefined> {
  return (await tasksUnderWay(state))[0]?.pid;
}

/** The peak is that of the command and its worker together. */
async function run(command: string[], killWhen = (): boolean => false) {
  const child = start(command, env);
  let peak = 0;
  let worker: number | undefined;
  const watch = setInterval(async () => {
    worker ??= await workerPid();
    if (!worker) return;
    try {
      peak = Math.max(peak, mebibytes(child.pid, "VmHWM") + mebibytes(worker, "VmHWM"));
      if (killWhen()) process.kill(worker, "SIGKILL");
    } catch {
      // It has just ended.
    }
  }, 20);
  const ms = await timed(() => child.exited);
  clearInterval(watch);
  return { seconds: ms / 1000, peak, text: await child.stdout.text() };
}

const clear = (): void => readdirSync(folder).forEach((name) => void rmSync(join(folder, name)));
const download = (name: string): string[] => [
  ...[EXECUTABLE, "call", "download_model"],
  JSON.stringify({ url: `${origin}/${name}.safetensors`, folder: "loras" }),
];
const isHalfway = (): boolean =>
  readdirSync(folder).some((name) => statSync(join(folder, name)).size > models.large.size / 2);

const peaks = [(await run(download("small"))).peak];
const commands = [["sh", "-c", `curl -s ${origin}/large | tee ${folder}/curl | sha256sum`], download("large")];
const ways = commands.map((command) => async (): Promise<number> => {
  clear();
  const { seconds, peak, text } = await run(command);
  if (!text.includes(models.large.sha256) && !text.includes("SHA-256 verified")) throw new Error(`It failed: ${text}`);
  peaks[1] = peak;
  return seconds;
});
const [curl = 0, ours = 0] = await inTurns(ROUNDS, ways);
clear();
await run(download("large"), isHalfway);
const resumed = /resumed at [\d.]+ \w+/.exec((await run(download("large"))).text)?.[0] ?? "not resumed";

head("4 GB: curl and sha256sum, s", "Ours, s", "Ours ÷ curl", "Peak for 1 MB, MiB", "For 4 GB", "After a kill");
row(curl, ours, ours / curl, ...peaks, resumed);
process.exit();
