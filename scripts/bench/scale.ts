// Each tool through each interface, and each command, on an install and on one ten times its size.
// The canvas tools need a browser, and have a part of their own.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Install, makeInstall } from "./support/install.ts";
import { figure, head, mebibytes, median, row, timed } from "./support/measure.ts";
import { httpServer, overStdio, type Session } from "./support/session.ts";
import { EXECUTABLE } from "./support/stage.ts";

const [WARM_UP, ROUNDS] = [2, 7];
const only = new RegExp(process.env.EASEL_ONLY ?? "");
const graph = { workflow_ref: "graph.json" };
const copy = { ...graph, save_as: "copy.json", overwrite: true };
let counter = 0;

const model = Buffer.concat([Buffer.from([2, 0, 0, 0, 0, 0, 0, 0]), Buffer.from("{}"), Buffer.alloc(100_000)]);
const hub = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(model) });

/** The tool is the first word of each name. */
const CALLS: Record<string, (install: Install) => object> = {
  status: () => ({}),
  discover_workflows: () => ({ query: "portrait" }),
  get_workflow: () => graph,
  "workflow_run, small job": () => ({ workflow_ref: "text-to-image", set: ["steps=1", "width=64", "height=64"] }),
  "workflow_run, dry": () => ({ ...graph, overrides: { seed: 5 }, dry_run: true }),
  wait_for_workflow: ({ pictureJob }) => ({ prompt_id: pictureJob }),
  interrupt_workflow({ mock }) {
    const id = crypto.randomUUID();
    mock.queue.pending.push({ id, number: 0, graph: {}, extra: {}, credentials: {}, outputs: [] });
    return { prompt_id: id };
  },
  "show_output, recent": () => ({}),
  "show_output, crop": ({ pictureJob }) => ({ prompt_id: pictureJob, crop: [900, 700, 512, 512] }),
  upload_image: () => ({ file_path: "large.png" }),
  list_models: () => ({ query: "name-42" }),
  "inspect_node, one": () => ({ node_class: "LoraLoader" }),
  "inspect_node, search": () => ({ query: "loader 7" }),
  logs: () => ({}),
  save_workflow: () => ({ ...graph, overrides: { seed: ++counter }, output_file_name: "api.json", overwrite: true }),
  edit_workflow: () => ({ ...graph, operations: [{ op: "set", node: "4", values: { seed: ++counter } }] }),
  "edit_workflow, arrange": () => ({ ...copy, operations: [{ op: "arrange" }] }),
  connect_nodes: () => ({ ...copy, source: "7", target: "5" }),
  insert_node: () => ({ ...copy, node_class: "ImageInvert", source: "5" }),
  remove_node: () => ({ ...copy, node: "6" }),
  list_connections: () => graph,
  list_packs: () => ({ ...graph, action: "extract_deps" }),
  apply_manifest: () => ({ ...graph, dry_run: true }),
  download_model: () => ({ url: `${hub.url}m${++counter}.safetensors`, folder: "loras" }),
  environment: () => ({ action: "describe" }),
  env_checkpoint: () => ({ action: "create" }),
  find_extensions: () => ({}),
  manage_extension: () => ({ action: "disable", id: "pack1" }),
  process: () => ({ action: "free_memory" }),
};

const COMMANDS = [
  ["run", "text-to-image", "--set", "steps=1", "--set", "width=64", "--set", "height=64"],
  ["convert", "graph.json"],
  ["convert", "large.png"],
  ["demo"],
  ["configure", "--max-spend", "0"],
  ["configure-clients", "--client", "cursor"],
  ["install-bridge"],
  ["uninstall-bridge"],
  ["install", "--yes", "--no-bridge"],
  ["doctor"],
];

interface Cost {
  ms: number;
  MiB: number;
}

async function rounds(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < WARM_UP + ROUNDS) times.push(await timed(work));
  return median(times.slice(WARM_UP));
}

function asCommand(args: () => string[], { env }: Install): Promise<number> {
  return rounds(async () => {
    const child = Bun.spawn([EXECUTABLE, ...args()], { env, cwd: env.PWD, stderr: "pipe" });
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    if (code) throw new Error(`A command failed: ${stdout}${stderr}`);
  });
}

async function inSession(session: Session, tool: string, args: () => object): Promise<Cost> {
  const ms = await rounds(async () => {
    const { isError, text } = await session.call(`comfyui_${tool}`, args());
    if (isError) throw new Error(`${tool} failed: ${text}`);
  });
  const MiB = mebibytes(session.pid, "VmHWM");
  await session.close();
  return { ms, MiB };
}

const installs = [await makeInstall(0.1), await makeInstall(1)];
for (const { env } of installs) {
  env.COMFYUI_DOWNLOAD_ALLOW_HOSTS = "127.0.0.1";
  writeFileSync(join(env.PWD, "copy.json"), "{}");
}

async function onBoth<T>(measure: (install: Install) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (const install of installs) results.push(await measure(install));
  return results;
}

const pair = (values: number[]): string => values.map(figure).join(" / ");

head("Small / large", "stdio, ms", "HTTP, ms", "`call`, ms", "Peak over stdio, MiB");
for (const [name, argsFor] of Object.entries(CALLS).filter(([name]) => only.test(name))) {
  const tool = name.replace(/,.*/, "");
  const through = (open: (install: Install) => Promise<Session>): Promise<Cost[]> =>
    onBoth(async (install) => inSession(await open(install), tool, () => argsFor(install)));
  const stdio = await through(({ env }) => overStdio(env));
  const http = await through(async ({ env }) => (await httpServer(env))());
  const cli = await onBoth((install) => asCommand(() => ["call", tool, JSON.stringify(argsFor(install))], install));
  const times = [stdio, http].map((costs) => pair(costs.map(({ ms }) => ms)));
  row(name, ...times, pair(cli), pair(stdio.map(({ MiB }) => MiB)));
}

head("Small / large", "ms");
for (const args of COMMANDS.filter(([name = ""]) => only.test(name)))
  row(`\`${args.slice(0, 2).join(" ")}\``, pair(await onBoth((install) => asCommand(() => args, install))));
process.exit();
