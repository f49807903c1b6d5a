import * as z from "zod";
import { formatBytes, lines, listSome } from "../../base/text.ts";
import { NAME, VERSION } from "../../base/version.ts";
import { checkStatus, type OtherServer, type ServerStatus } from "../../features/status/status.ts";
import { type BrowserSearch, NO_BROWSER } from "../../services/editor/find-browser.ts";
import { storedTools } from "../favourites/stored.ts";
import { TOOLS } from "../registry.ts";
import { selectTools } from "../selection.ts";
import { defineTool } from "../tool.ts";
import { describeBridge } from "../wording/bridge.ts";
import { describeInstallStatus } from "../wording/install.ts";

const SERVER_NAMES = { comfyui: "ComfyUI", cloud: "Comfy Cloud", v2: "API v2", mock: "Mock ComfyUI" };

const text = z.string().optional();
const texts = z.array(z.string());
const failureSchema = z.object({ code: z.string(), message: z.string() }).optional();

const serverSchema = z.object({
  reachable: z.boolean(),
  failure: failureSchema,
  kind: z.enum(["comfyui", "cloud", "v2", "mock"]).optional(),
  url: text,
  comfyui_version: text,
  devices: z.array(z.object({ name: z.string(), vram_free: z.number(), vram_total: z.number() })).optional(),
  running: texts.optional(),
  pending: texts.optional(),
  manager: text,
  bridge: z.object({ text: z.string(), state: text, version: text, tabs: texts.optional() }).optional(),
});

const output = serverSchema.extend({
  other_servers: z.array(serverSchema.extend({ name: z.string() })).optional(),
  hidden_editor: z.object({ state: z.enum(["found", "misplaced", "off", "absent"]), path: text }).optional(),
  pid: z.int().optional(),
  unfinished_change: z.object({ title: z.string(), checkpoint: text }).optional(),
  install_failure: failureSchema,
  version: z.string(),
  workspace: text,
  tasks: texts,
  switched_off: texts,
  problems: texts,
});

type Data = z.infer<typeof output>;

export default defineTool({
  description: "Whether ComfyUI is up, its devices and queue, and any set-up problem. Not needed before a run.",
  effect: "reads",
  input: {},
  output,
  async run(_args, context) {
    const { settings } = context;
    const selection = selectTools(TOOLS, settings);
    const off = selection.off.map((tool) => tool.name);
    const { server, others, install, workspace, browser, ...status } = await checkStatus(
      { withCanvas: !off.includes("canvas") },
      context,
    );
    const tasks = status.tasks.map(({ id, title, progress }) => `${id}: ${progress?.message ?? title}`);
    const { pid, interrupted, refusal } = install;
    const failure = "failure" in server ? server.failure : undefined;
    // A bad address is both a problem with the settings and the reason why the server was not reached.
    const problems = [...settings.problems, ...selection.problems].filter((problem) => problem !== failure?.message);
    if ("savedWorkflows" in server && server.savedWorkflows) problems.push(server.savedWorkflows.failure.message);
    for (const file of status.damagedLedgers) {
      problems.push(
        `A damaged ledger was set aside, so the runs in it are not found. Their files are untouched. Recover it with sqlite3's .recover, or delete it: ${file}`,
      );
    }
    if (!failure && settings.COMFYUI_WORKFLOW_TOOLS) problems.push(...(await storedTools(context)).problems);
    if (settings.fileChanged())
      problems.push(`${settings.file} has changed since this server started. Restart it to apply that.`);
    return {
      text: lines(
        "failure" in server ? server.failure.message : describeServer(server),
        browser && describeBrowser(browser),
        ...describeInstallStatus(install),
        ...others.map(describeOther),
        ...tasks.map((task) => `Under way: ${task}`),
        `${NAME} ${VERSION}${workspace ? `, workspace ${workspace}` : ""}`,
        off.length && `Switched off by COMFYUI_TOOLS: ${off.join(", ")}`,
        ...problems.map((problem) => `Problem: ${problem}`),
      ),
      data: {
        ...serverData(server),
        ...(others.length > 0 && {
          other_servers: others.map(({ name, server }) => ({ name, ...serverData(server) })),
        }),
        hidden_editor: browser,
        pid,
        unfinished_change: interrupted && { title: interrupted.title, checkpoint: interrupted.checkpoint },
        install_failure: refusal && { code: refusal.code, message: refusal.message },
        version: VERSION,
        workspace,
        tasks,
        switched_off: off,
        problems,
      } satisfies Data,
    };
  },
});

function describeServer({ kind, url, version, devices, running, pending, manager, bridge }: ServerStatus): string {
  return lines(
    `${SERVER_NAMES[kind]}${version ? ` ${version}` : ""} at ${url}`,
    ...devices.map(
      ({ name, vram_free, vram_total }) =>
        `Device: ${name}, ${formatBytes(vram_free)} of ${formatBytes(vram_total)} free`,
    ),
    running.length || pending.length
      ? `Queue: running ${listSome(running, 3) || "nothing"}; ${pending.length} pending ${listSome(pending, 3)}`.trim()
      : "Queue: empty",
    manager && describeManager(manager),
    bridge && bridgeData(bridge).text,
  );
}

function describeOther({ name, server }: OtherServer): string {
  const said = "failure" in server ? server.failure.message : describeServer({ ...server, manager: undefined });
  return `Server "${name}": ${said.replaceAll("\n", ". ")}`;
}

function describeBrowser(browser: BrowserSearch): string {
  if (browser.state === "found") return `Hidden editor: ${browser.path}`;
  return `Hidden editor: none, as ${NO_BROWSER[browser.state]}. Node packs' scripts are not run.`;
}

function describeManager(manager: NonNullable<ServerStatus["manager"]>): string {
  if ("failure" in manager) return manager.failure.message;
  return `ComfyUI-Manager: ${manager.version ?? "not installed or not enabled"}`;
}

function bridgeData(bridge: NonNullable<ServerStatus["bridge"]>): NonNullable<Data["bridge"]> {
  if ("failure" in bridge) return { text: bridge.failure.message };
  return { state: bridge.state, text: describeBridge(bridge), version: bridge.version, tabs: bridge.tabs };
}

function serverData(server: OtherServer["server"]): z.infer<typeof serverSchema> {
  if ("failure" in server) return { reachable: false, ...server };
  const { version, manager, bridge, savedWorkflows: _, ...rest } = server;
  return {
    reachable: true,
    ...rest,
    comfyui_version: version,
    manager: manager && "version" in manager ? manager.version : undefined,
    bridge: bridge && bridgeData(bridge),
  };
}
