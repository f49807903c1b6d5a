// A named server's settings are the usual ones with its name at the end: COMFYUI_SERVER_URL__GPU.
import { Refusal } from "./errors.ts";

/** The server that settings without such an ending describe. */
export const DEFAULT_SERVER = "default";

/** A variable's name can hold no hyphen, and on Windows has no case, so neither tells two servers apart. */
export function serverName(given: string): string {
  const name = given.trim().toLowerCase().replaceAll("_", "-");
  if (/^[a-z\d]+(-[a-z\d]+)*$/.test(name) && name.length <= 32) return name;
  throw new Refusal(
    "invalid_argument",
    "A server's name is up to 32 Latin letters, digits and hyphens, such as gpu-2.",
  );
}

export function suffixOf(server: string): string {
  return server === DEFAULT_SERVER ? "" : `__${server.toUpperCase().replaceAll("-", "_")}`;
}

/** The setting that a variable gives, and the server that it is for. */
export function splitVariable(variable: string): [setting: string, server: string] {
  const [, setting, suffix] = /^(\w+?)__(?!DEFAULT$)([A-Z\d]+(?:_[A-Z\d]+)*)$/.exec(variable) ?? [];
  return setting && suffix ? [setting, suffix.toLowerCase().replaceAll("_", "-")] : [variable, DEFAULT_SERVER];
}
