// A trivial warm job through the executable, against the same job over bare HTTP and a socket:
// bun scripts/bench/runs.ts <executable> <url of an idle ComfyUI>
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [WARM_UP, ROUNDS] = [10, 60];
const [command = "", url = ""] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "easel-bench-"));
let colour = Date.now() % 1_000_000;
const graph = (): object => ({
  1: { class_type: "EmptyImage", inputs: { width: 64, height: 64, batch_size: 1, color: ++colour } },
  2: { class_type: "SaveImage", inputs: { images: ["1", 0], filename_prefix: "bench" } },
});
writeFileSync(join(folder, "graph.json"), JSON.stringify(graph()));

const client_id = crypto.randomUUID();
const socket = new WebSocket(`${url.replace(/^http/, "ws")}/ws?clientId=${client_id}`);
await new Promise((resolve) => socket.addEventListener("open", resolve));

/** Queue, hear that it ended, read the history, fetch the file. */
async function bare(): Promise<void> {
  const ended = Promise.withResolvers<void>();
  socket.onmessage = ({ data }) => /"node": ?null, ?"prompt_id"/.test(data) && ended.resolve();
  const queued = await fetch(`${url}/prompt`, { method: "POST", body: JSON.stringify({ prompt: graph(), client_id }) });
  const { prompt_id } = (await queued.json()) as { prompt_id: string };
  await ended.promise;
  const history = JSON.parse(await (await fetch(`${url}/history/${prompt_id}`)).text());
  await (await fetch(`${url}/view?${new URLSearchParams(history[prompt_id].outputs[2].images[0])}`)).bytes();
}

const client = new Client({ name: "bench", version: "0" });
const env = {
  COMFYUI_SERVER_URL: url,
  MCP_WORKSPACE_DIR: folder,
  COMFYUI_STATE_DIR: folder,
  COMFYUI_CONFIG_DIR: folder,
};
await client.connect(new StdioClientTransport({ command, args: ["serve"], env }));

async function ours(max_images: number): Promise<void> {
  const args = { workflow_ref: "graph.json", overrides: { "1.color": ++colour }, max_images };
  const reply = await client.callTool({ name: "comfyui_workflow_run", arguments: args });
  if (reply.isError) throw new Error(JSON.stringify(reply.content));
}

const ways = { "bare HTTP": bare, workflow_run: () => ours(0), "with a preview": () => ours(1) };
const times = Object.entries(ways).map(([name, work]) => ({ name, work, ms: [] as number[] }));
for (let round = -WARM_UP; round < ROUNDS; round++) {
  // In turns, so that a busy moment falls on all alike.
  for (const { work, ms } of times) {
    const start = performance.now();
    await work();
    if (round >= 0) ms.push(performance.now() - start);
  }
}
const medians = times.map(({ ms }) => ms.sort((a, b) => a - b)[ROUNDS >> 1] as number);
for (const [index, median] of medians.entries()) {
  console.log(`${times[index]?.name}: ${median.toFixed(1)} ms, ${(median / (medians[0] as number)).toFixed(2)}x`);
}
socket.close();
await client.close();
rmSync(folder, { recursive: true });
