// `serve --http` as a process of its own, and MCP clients on it.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { loadSettings } from "../../src/base/settings.ts";
import { binary } from "./easel.ts";
import { later } from "./scratch.ts";

/** Starts a command that listens on a free port, and gives the address that it prints. */
export async function listening(args, env, program = [binary()]) {
  const child = Bun.spawn([...program, ...args, "--port", "0"], { env, cwd: env.MCP_WORKSPACE_DIR, stderr: "pipe" });
  later(() => {
    child.kill();
    return child.exited;
  });
  const said = new TextDecoder().decode((await child.stdout.getReader().read()).value);
  const url = /http:\/\/[\d.]+:\d+[\w/]*/.exec(said)?.[0];
  if (!url) throw new Error(await child.stderr.text());
  return { child, said, url };
}

export async function httpServer(env, { args = [], program } = {}) {
  const server = await listening(["serve", "--http", ...args], env, program);
  const token = loadSettings(env).COMFYUI_HTTP_TOKEN;
  return { ...server, token, headers: { authorization: `Bearer ${token}` } };
}

export async function httpClient({ url, headers }) {
  const client = new Client({ name: "test", version: "0" });
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
  await client.connect(transport);
  later(() => client.close());
  const call = (tool, args = {}, options = undefined) =>
    client.callTool({ name: `comfyui_${tool}`, arguments: args }, undefined, options);
  return { client, transport, call };
}
