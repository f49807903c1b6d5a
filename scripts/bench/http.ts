// bun scripts/bench/http.ts [EXECUTABLE]: what `serve --http` costs a call, and what abandoned sessions cost it. Linux only.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const CALLS = 2000;
const SESSIONS = 5000;

const home = mkdtempSync(join(tmpdir(), "comfy-easel-bench-"));
const token = crypto.randomUUID();
const server = Bun.spawn([process.argv[2] ?? "dist/comfy-easel", "serve", "--http", "--port", "0"], {
  env: { HOME: home, MOCK: "true", COMFYUI_HTTP_TOKEN: token },
});
const said = new TextDecoder().decode((await server.stdout.getReader().read()).value);
const url = /http\S+\/mcp/.exec(said)?.[0] ?? "";

async function send(method: string, params: object, session?: string): Promise<string> {
  const headers = {
    authorization: `Bearer ${token}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    ...(session && { "mcp-session-id": session }),
  };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  const response = await fetch(url, { method: "POST", headers, body });
  if (!(await response.text()).includes('"result"')) throw new Error(`${method} failed.`);
  return response.headers.get("mcp-session-id") ?? "";
}

function connect(): Promise<string> {
  const clientInfo = { name: "bench", version: "0" };
  return send("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
}

async function measure(what: string, count: number, work: () => Promise<unknown>): Promise<void> {
  const times: number[] = [];
  while (times.length < count) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  const median = times.sort((a, b) => a - b)[count >> 1] ?? 0;
  const kib = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))?.[1]);
  console.log(`${count} ${what}: median ${median.toFixed(2)} ms, then ${Math.round(kib / 1024)} MiB`);
}

try {
  const session = await connect();
  await measure("requests to a bare route", CALLS, async () => (await fetch(new URL("/", url))).text());
  await measure("pings", CALLS, () => send("ping", {}, session));
  for (const word of ["", "more ", "more "]) await measure(`${word}abandoned sessions`, SESSIONS, connect);
} finally {
  server.kill();
  rmSync(home, { recursive: true });
}
