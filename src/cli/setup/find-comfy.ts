// Finding a running ComfyUI, and its folder.
import { existsSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { HttpError, Unreachable } from "../../base/net/errors.ts";
import { redact } from "../../base/secrets.ts";
import type { Settings } from "../../base/settings.ts";
import { clip } from "../../base/text.ts";
import { rootsOf } from "../../services/comfy/folder.ts";
import { Comfy } from "../../services/comfy/index.ts";

/** ComfyUI's own default, that of ComfyUI Desktop, and where second copies are usually put. */
export const USUAL_PORTS = [8188, 8000, 8189, 8190];

const PATIENCE_MS = 4000;

export type Contact =
  | { state: "found"; url: string; version: string; root?: string; savedFault?: string }
  | { state: "locked" | "down"; url: string; why?: string };

/** These settings with some values replaced. */
export function settingsWith(settings: Settings, values: Partial<Record<keyof Settings, unknown>>): Settings {
  return Object.create(settings, Object.getOwnPropertyDescriptors(values));
}

/** A remote server's paths mean nothing here, even if they happen to exist. */
async function rootOf(comfy: Comfy, [main]: string[]): Promise<string | undefined> {
  if (!comfy.server.isLoopback) return undefined;
  const roots = await rootsOf(comfy, PATIENCE_MS).catch(() => undefined);
  return roots?.[0] ?? (main && isAbsolute(main) && existsSync(main) ? dirname(main) : undefined);
}

export async function contact(settings: Settings): Promise<Contact> {
  const comfy = new Comfy(settings);
  const { url } = comfy.server;
  try {
    const system = (await comfy.stats(PATIENCE_MS))?.system;
    if (!system) return { state: "down", url };
    const version =
      comfy.server.dialect === "v2"
        ? "API v2"
        : clip(String(system.comfyui_version ?? "?").replace(/[^\w.+?-]/g, ""), 20);
    const savedFault = (await comfy.files.savedWorkflowsFault())?.message;
    return { state: "found", url, version, savedFault, root: await rootOf(comfy, system.argv ?? []) };
  } catch (error) {
    const locked = error instanceof HttpError && error.code === "unauthorized";
    const notRunning = error instanceof Unreachable && error.cause === "refused";
    return { state: locked ? "locked" : "down", url, why: notRunning ? undefined : redact(messageOf(error), settings) };
  } finally {
    comfy.close();
  }
}

/** Anything may be listening on these ports, so it is sent no credentials. */
export async function findComfy(settings: Settings, ports: number[]): Promise<Contact | undefined> {
  const anonymous = {
    COMFY_API_KEY: undefined,
    COMFYUI_HEADERS: undefined,
    COMFYUI_PASSWORD: undefined,
    COMFYUI_USER_ID: undefined,
  };
  const contacts = await Promise.all(
    ports.map((port) =>
      contact(settingsWith(settings, { ...anonymous, COMFYUI_SERVER_URL: `http://localhost:${port}` })),
    ),
  );
  return contacts.find(({ state }) => state === "found");
}
