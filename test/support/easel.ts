// The product in a scratch home, reached in this process, over stdio, or as a command.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { loadSettings } from "../../src/base/settings.ts";
import { startMock } from "../../src/mock/index.ts";
import { invoke } from "../../src/tools/invoke.ts";
import { TOOLS } from "../../src/tools/registry.ts";
import { openServices } from "../../src/tools/services.ts";
import { withoutWineWarnings } from "./needs.ts";
import { later, scratch } from "./scratch.ts";

const ROOT = join(import.meta.dir, "../..");
const SERVICES = [
  "HF_ENDPOINT",
  "COMFYUI_CIVITAI_URL",
  "COMFYUI_GITHUB_API_URL",
  "COMFYUI_REGISTRY_URL",
  "COMFYUI_OSV_URL",
];

/** An address of our own that has nothing. */
const nowhere = (() => {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(null, { status: 404 }) });
  server.unref();
  return server.url.origin;
})();

/** A mock ComfyUI that closes with the test. */
export async function mockComfy(options) {
  const mock = await startMock(options);
  later(() => mock.close());
  return mock;
}

/** An environment with a home and a workspace of its own, and nothing of this machine's but PATH. */
export function scratchEnv(url, more = {}) {
  const home = scratch();
  mkdirSync(join(home, "work"));
  return {
    PATH: process.env.PATH,
    SYSTEMROOT: process.env.SYSTEMROOT ?? "",
    HOME: home,
    USERPROFILE: home,
    COMFYUI_CONFIG_DIR: join(home, "config"),
    COMFYUI_STATE_DIR: join(home, "state"),
    MCP_WORKSPACE_DIR: join(home, "work"),
    COMFYUI_SERVER_URL: url ?? "",
    // Replies must not depend on whether this machine has one.
    COMFYUI_BROWSER: "none",
    // No test may reach a real service.
    ...Object.fromEntries(SERVICES.map((name) => [name, `${url ?? nowhere}/absent/${name}`])),
    ...more,
  };
}

/** The reference shows each tool's `output` as the shape of its data, so every reply in every test must fit it. */
async function heldToItsShape(name, reply) {
  const { output } = (await TOOLS.find((tool) => name.replace("comfyui_", "") === tool.name)?.load()) ?? {};
  const { data } = reply;
  if (!output || !data || (reply.isError && data.code)) return reply;
  const { error, data: known } = output.safeParse(data);
  const unlisted = known ? Object.keys(data).filter((key) => !(key in known)) : [];
  if (!error && unlisted.length === 0) return reply;
  throw new Error(`The data of ${name} does not fit its output: ${error ?? `it also has ${unlisted}`}`);
}

/** Tools called in this process. Pass another's `env` as `more` to act as a second process of the same user. */
export async function easel(url, more = {}, caller = {}) {
  const env = scratchEnv(url, more);
  const services = await openServices(loadSettings(env));
  later(() => services.close());
  const progress = [];
  const context = {
    ...services,
    signal: new AbortController().signal,
    oneShot: false,
    // Quicker than a worker for each task. Pass `detachesWork: true` as the caller to get real ones.
    detachesWork: false,
    progress: (update) => progress.push(update),
    approve: async () => "unreachable",
    ...caller,
  };
  return {
    env,
    context,
    progress,
    workspace: env.MCP_WORKSPACE_DIR,
    call: async (tool, args = {}) => heldToItsShape(tool, await invoke(tool, args, context)),
  };
}

let built = process.env.EASEL_BINARY;

/** The compiled executable: the one in EASEL_BINARY, or one built now, once. */
export function binary() {
  built ??= build(join(scratch(), process.platform === "win32" ? "comfy-easel.exe" : "comfy-easel"));
  return built;
}

function build(file) {
  const { success, stderr } = Bun.spawnSync([process.execPath, "scripts/build.ts", file], { cwd: ROOT });
  if (!success) throw new Error(`The build failed: ${stderr}`);
  return file;
}

/** Runs a command of the executable to its end. */
export async function command(
  args,
  env,
  { program = [binary()], stdin, cwd = env.MCP_WORKSPACE_DIR || env.HOME } = {},
) {
  const child = Bun.spawn([...program, ...args], { env, cwd, stdin: stdin && new Blob([stdin]), stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { stdout, stderr: withoutWineWarnings(stderr), code };
}

/** A real MCP client on the executable's stdio. */
export async function connect(
  env,
  { program = [binary()], capabilities = {}, cwd = env.MCP_WORKSPACE_DIR || env.HOME } = {},
) {
  const client = new Client({ name: "test", version: "0" }, { capabilities });
  await client.connect(
    new StdioClientTransport({ command: program[0], args: [...program.slice(1), "serve"], env, cwd }),
  );
  later(() => client.close());
  async function call(tool, args = {}, options = undefined) {
    const result = await client.callTool({ name: `comfyui_${tool}`, arguments: args }, undefined, options);
    return { ...result, text: result.content[0].text, images: result.content.slice(1) };
  }
  return { client, call };
}
