// The other MCP servers for ComfyUI that install from npm and PyPI, and the quickest way to run a graph on each.
import { copyFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { ROOT } from "../../build.ts";
import type { Session } from "./session.ts";
import { type Env, EXECUTABLE, freshHome } from "./stage.ts";

const HOME = join(ROOT, ".cache/peers");
const RELEASED = "af68908";
const RELEASE_FOLDER = join(HOME, RELEASED);
const COPIES = freshHome().HOME;
export const NODE = join(HOME, "artokun/node_modules/node/bin/node");
export const ARTOKUN = join(HOME, "artokun/node_modules/comfyui-mcp/dist");
export const program = (peer: string, name: string): string => join(HOME, peer, "bin", name);

export interface Job {
  session: Session;
  graph: object;
  /** Where the graph has been saved, in the server's working directory. */
  file: string;
}

export interface Contender {
  name: string;
  command: string[];
  /** These keep it on the given server, and stop self-updates and analytics. */
  env(url: string): Env;
  /** Untimed work that a job needs first; it gives the part that is timed. */
  prepare(job: Job): Promise<() => Promise<unknown>>;
}

async function must(session: Session, name: string, args: object): Promise<string> {
  const { text, isError } = await session.call(name, args);
  if (isError) throw new Error(`${name} failed: ${text}`);
  return text;
}

function easel(name: string, executable: string): Contender {
  return {
    name,
    command: [executable, "serve"],
    env: (url) => ({ COMFYUI_SERVER_URL: url }),
    prepare:
      async ({ session, file }) =>
      () =>
        must(session, "comfyui_workflow_run", { workflow_ref: file, max_images: 0 }),
  };
}

/** This checkout, and the last release to hold it against. */
export const OURS = [easel("comfy-easel", join(COPIES, "ours")), easel(RELEASED, join(COPIES, RELEASED))];

export const PEERS: Contender[] = [
  {
    name: "artokun",
    command: [NODE, join(ARTOKUN, "index.js")],
    env: (url) => ({ COMFYUI_URL: url, COMFYUI_MCP_AUTOUPDATE: "0", COMFYUI_MCP_PANEL_AUTOINSTALL: "0" }),
    prepare:
      async ({ session, graph }) =>
      async () => {
        const queued = await must(session, "enqueue_workflow", { action: "enqueue", workflow: graph });
        const status = { action: "status", prompt_id: /[\da-f-]{36}/.exec(queued)?.[0] };
        for (let polls = 0; polls < 2000; polls++)
          if (/"done": ?true/.test(await must(session, "queue", status))) return;
        throw new Error("The job never ended.");
      },
  },
  {
    name: "Comfy Org",
    command: [program("official", "comfy-mcp")],
    env: (url) => ({
      COMFY_BIN: program("official", "comfy"),
      COMFY_LOCAL_URL: url,
      COMFY_WHERE: "local",
      DO_NOT_TRACK: "1",
      COMFY_NO_TELEMETRY: "1",
      COMFY_NO_UPDATE_CHECK: "1",
      COMFY_CLI_NO_REMOTE_REFRESH: "1",
      COMFY_KNOWLEDGE_DISABLE: "1",
    }),
    prepare:
      async ({ session, file }) =>
      () =>
        must(session, "run_workflow", { workflow_path: file }),
  },
  {
    name: "draftsman",
    command: [program("draftsman", "comfy-draftsman")],
    env: (url) => ({ COMFYUI_URL: url, COMFY_REGISTRY_URL: `${url}/none`, DRAFTSMAN_ELICITATION: "off" }),
    async prepare({ session, graph }) {
      const imported = await must(session, "import_workflow", { workflow_json: JSON.stringify(graph) });
      const workflow_id = /"workflow_id": ?"([^"]+)"/.exec(imported)?.[1];
      return () => must(session, "run_workflow", { workflow_id, return_preview: false });
    },
  },
];

const PYTHON_PEERS = { official: ["comfy-mcp==0.10.0", "comfy-cli==1.23.0"], draftsman: ["comfy-draftsman==0.25.3"] };

/** An executable that was just written takes 4 MiB more than one that was read from disk, so both are copied anew. */
export async function installOurs(): Promise<void> {
  const released = join(RELEASE_FOLDER, "dist/comfy-easel");
  if (!existsSync(released)) {
    await $`mkdir -p ${RELEASE_FOLDER} && git -C ${ROOT} archive ${RELEASED} | tar -x -C ${RELEASE_FOLDER}`;
    await $`${process.execPath} run build`.cwd(RELEASE_FOLDER).quiet();
  }
  copyFileSync(EXECUTABLE, join(COPIES, "ours"));
  copyFileSync(released, join(COPIES, RELEASED));
}

export async function installPeers(): Promise<void> {
  if (existsSync(join(HOME, "installed"))) return;
  console.error(`Installing the peers in ${HOME}`);
  await $`npm install --prefix ${join(HOME, "artokun")} --omit=optional --silent node@22 comfyui-mcp@0.52.203`;
  for (const [name, packages] of Object.entries(PYTHON_PEERS)) {
    await $`python3 -m venv ${join(HOME, name)} && ${program(name, "pip")} install --quiet ${packages}`;
  }
  writeFileSync(join(HOME, "installed"), "");
}
