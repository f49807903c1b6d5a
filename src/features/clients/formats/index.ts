import type { Editor } from "./editor.ts";

export const FORMATS = {
  json: async () => (await import("./json.ts")).json,
  jsonc: async () => (await import("./json.ts")).jsonc,
  toml: async () => (await import("./toml.ts")).toml,
  yaml: async () => (await import("./yaml.ts")).yaml,
} satisfies Record<string, () => Promise<Editor>>;

export type Format = keyof typeof FORMATS;
