// A large download from loopback by the executable, against curl piped through sha256sum, and a resume after a kill.
// Usage: bun scripts/bench/download.ts EXECUTABLE [GB]. Needs Linux, curl, and room for the file in the temp folder.
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { startMock } from "../../src/mock/index.ts";

const [program = "dist/comfy-easel", gigabytes = "4"] = process.argv.slice(2);
const BLOCK = 1_000_000;

/** One block that is a whole safetensors header, repeated. */
function modelOf(blocks: number) {
  const block = Buffer.from(crypto.getRandomValues(new Uint8Array(BLOCK)));
  const header = JSON.stringify({ w: { dtype: "U8", shape: [1], data_offsets: [0, 1] } });
  block.writeBigUInt64LE(BigInt(header.length));
  block.write(header, 8);
  function* from(start: number): Generator<Buffer> {
    for (let at = start; at < blocks * BLOCK; at += BLOCK - (at % BLOCK)) yield block.subarray(at % BLOCK);
  }
  const hash = createHash("sha256");
  for (const chunk of from(0)) hash.update(chunk);
  return { from, size: blocks * BLOCK, sha256: hash.digest("hex") };
}

const models = { small: modelOf(1), large: modelOf(Number(gigabytes) * 1000) };
const server = createServer(({ url, headers }, reply) => {
  const { from, size, sha256 } = url?.includes("small") ? models.small : models.large;
  const start = Number(/\d+/.exec(headers.range ?? "0")?.[0]);
  const range = headers.range && { "content-range": `bytes ${start}-${size - 1}/${size}` };
  reply.writeHead(range ? 206 : 200, { ...range, "content-length": size - start, "x-linked-etag": sha256 });
  pipeline(Readable.from(from(start), { highWaterMark: 1 }), reply).catch(() => {});
}).listen(0, "127.0.0.1");
await new Promise((resolve) => server.once("listening", resolve));
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

const root = mkdtempSync(join(tmpdir(), "easel-bench-"));
const folder = join(root, "models", "loras");
mkdirSync(folder, { recursive: true });
const mock = await startMock({ root });
const env = {
  PATH: process.env.PATH,
  HOME: root,
  COMFYUI_SERVER_URL: mock.url,
  COMFYUI_MODELS_DIR: join(root, "models"),
  COMFYUI_DOWNLOAD_ALLOW_HOSTS: "127.0.0.1",
};

async function timed(command: string[], killWhen = () => false) {
  const began = performance.now();
  const child = Bun.spawn(command, { env, cwd: root });
  let peak = 0;
  const watch = setInterval(() => {
    if (child.exitCode !== null || child.killed) return;
    peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1] ?? peak);
    if (killWhen()) child.kill("SIGKILL");
  }, 20);
  const [text] = await Promise.all([child.stdout.text(), child.exited]);
  clearInterval(watch);
  return {
    seconds: Number(((performance.now() - began) / 1000).toFixed(2)),
    MiB: Math.round(peak / 1024),
    text: text.slice(0, 90),
  };
}

const download = (name: string): string[] => [
  ...program.split(" "),
  ...["call", "download_model", JSON.stringify({ url: `${origin}/${name}.safetensors`, folder: "loras" })],
];
const clear = (): void => readdirSync(folder).forEach((name) => void rmSync(join(folder, name)));
const isHalfway = (): boolean =>
  readdirSync(folder).some(
    (name) => name.endsWith(".part") && statSync(join(folder, name)).size > models.large.size / 2,
  );

try {
  console.log("curl", await timed(["sh", "-c", `curl -s ${origin}/large | tee ${folder}/curl | sha256sum`]));
  clear();
  console.log("1 MB", await timed(download("small")));
  console.log("ours", await timed(download("large")));
  clear();
  await timed(download("large"), isHalfway);
  console.log("after a kill", await timed(download("large")));
} finally {
  rmSync(root, { recursive: true });
  server.close();
  await mock.close();
}
