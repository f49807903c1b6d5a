// Calls to the bridge node and, through it, to a browser tab. Each failure says which link is missing.
import { type FailureCode, Refusal } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { readText } from "../../base/net/body.ts";
import { HttpError, Unreachable } from "../../base/net/errors.ts";
import type { RequestOptions } from "../../base/net/send.ts";
import { compareVersions } from "../../base/semver.ts";
import { clip, quote } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import { PROTOCOL } from "../../bridge/files.ts";
import type { Context, Services } from "../context.ts";

const USUAL_WAIT_SECONDS = 20;
const RELAY_MARGIN_MS = 4000;

const REINSTALL = "Run `comfy-easel install-bridge`, restart ComfyUI and reload its browser tab.";

export type Problem = "no_node" | "token" | "no_tab" | "version" | "timeout" | "gone";

export class BridgeError extends Refusal {
  constructor(
    readonly problem: Problem,
    message: string,
  ) {
    super(problem === "timeout" ? "timeout" : "unavailable", message);
  }
}

export interface BridgeStatus {
  version: string;
  /** The last focused first. */
  tabs: { name: string; version: string }[];
}

export interface PageCall {
  /** Unset: the tab that was focused last. */
  tab?: string;
  /** A change with one id is applied once, however often it is sent. */
  id?: string;
  seconds?: number;
  /** A socket that is to hear what the tab hears about a job. */
  listener?: string;
}

export interface PageReply<T> {
  result: T;
  tab: string;
  tabCount: number;
}

/** What the page made of a request: a result, a refusal with its code, a fault, or its version if that is not ours. */
export interface Outcome<T> {
  result?: T;
  refusal?: string;
  code?: FailureCode;
  fault?: string;
  version?: string;
}

type Reach = Pick<Services, "comfy"> & Partial<Pick<Context, "signal">>;

export function versionFault(version: string): string {
  return compareVersions(version, VERSION) > 0
    ? `The bridge is version ${clip(version, 20)}, newer than this comfy-easel ${VERSION}. Update comfy-easel.`
    : `The bridge in ComfyUI is older than this comfy-easel, and must be updated. ${REINSTALL}`;
}

function explainFailure({ status, body }: HttpError, url: string, tab?: string): BridgeError | undefined {
  if (status === 404 || status === 405)
    return new BridgeError("no_node", `The bridge node is not installed in the ComfyUI at ${url}. ${REINSTALL}`);
  if (!body.startsWith('{"problem"')) return undefined;
  const { problem, tabs = [] } = JSON.parse(body) as { problem: Problem; tabs?: string[] };
  const messages: Partial<Record<Problem, string>> = {
    token:
      "The bridge node refuses our token. Run `comfy-easel install-bridge` again, or set COMFYUI_BRIDGE_TOKEN to the token that it was installed with.",
    no_tab: tabs.length
      ? `There is no browser tab ${quote(tab)}. Open now: ${tabs.join(", ")}.`
      : `The bridge node is installed, but no browser tab has ComfyUI open. Open or reload ${url}, or call comfyui_canvas with action "open".`,
    timeout: "The browser tab did not answer in time. It may be busy, or asleep in the background: bring it forward.",
    gone: "The browser tab was closed or reloaded before it answered.",
  };
  return new BridgeError(problem, messages[problem] ?? `The bridge answered ${quote(body)}.`);
}

async function request(reach: Reach, route: string, options: RequestOptions, tab?: string): Promise<Response> {
  const { http } = reach.comfy;
  if (http.server.dialect === "cloud")
    throw new BridgeError("no_node", "Comfy Cloud takes no custom nodes, so it has no canvas bridge.");
  const headers = { "x-easel-token": http.server.bridgeToken() ?? "" };
  try {
    return await http.request(`/api/comfy_easel/${route}`, { ...options, headers, signal: reach.signal });
  } catch (error) {
    throw (error instanceof HttpError && explainFailure(error, http.server.url, tab)) || error;
  }
}

export async function bridgeStatus(reach: Reach): Promise<BridgeStatus> {
  return reach.comfy.http.parse(await (await request(reach, "status", {})).text(), "/comfy_easel") as BridgeStatus;
}

/** One of the node's own routes, which need no browser tab. */
export async function askBridge<T>(reach: Reach, route: string, json: object): Promise<T> {
  return reach.comfy.http.parse(await (await request(reach, route, { json })).text(), "/comfy_easel", {
    exact: false,
  }) as T;
}

export async function callPage<T>(
  reach: Reach,
  method: string,
  params: object = {},
  { tab, id = crypto.randomUUID(), seconds = USUAL_WAIT_SECONDS, listener }: PageCall = {},
): Promise<PageReply<T>> {
  const json = { tab, wait: seconds, listener, request: { id, protocol: PROTOCOL, method, params } };
  const response = await request(reach, "call", { json, timeoutMs: seconds * 1000 + RELAY_MARGIN_MS }, tab);
  const text = await readText(response, LIMITS.workflowBytes, "The browser tab's reply").catch((error: unknown) => {
    throw error instanceof Refusal ? error : new Unreachable("The browser tab's reply was cut short.", "dropped");
  });
  // A page's numbers are doubles already.
  const {
    result,
    refusal,
    code = "invalid_argument",
    fault,
    version,
  } = reach.comfy.http.parse(text, "/comfy_easel", {
    exact: false,
  }) as Outcome<T>;
  if (refusal) throw new Refusal(code, refusal);
  if (fault)
    throw new Refusal("failed", `The editor failed at that: ${quote(fault, 400)}. Read the canvas before going on.`);
  if (!result) throw new BridgeError("version", versionFault(version ?? ""));
  const { headers } = response;
  return { result, tab: headers.get("x-easel-tab") ?? "", tabCount: Number(headers.get("x-easel-tabs")) };
}

/** False where there is no bridge node. It does not wait for ComfyUI to come back. */
export async function restartThroughBridge(reach: Reach): Promise<boolean> {
  try {
    await request(reach, "restart", { json: {} });
  } catch (error) {
    if (error instanceof BridgeError && error.problem === "no_node") return false;
    if (!(error instanceof Unreachable && error.cause === "dropped")) throw error;
  }
  return true;
}
