// The settings of other ComfyUI servers, so that their `.env` can be piped into `configure`.
export type Assignment = [name: string, value: string];

const RENAMED: Record<string, string> = {
  COMFYUI_URL: "COMFYUI_SERVER_URL",
  COMFYUI_MCP_BRIDGE_TOKEN: "COMFYUI_BRIDGE_TOKEN",
  HUGGINGFACE_TOKEN: "HF_TOKEN",
  CIVITAI_API_TOKEN: "CIVITAI_TOKEN",
};

/** Settings that only mean something together. Each gives undefined if its parts are absent. */
const JOINED: { parts: string[]; name: string; join(...values: (string | undefined)[]): string | undefined }[] = [
  {
    parts: ["COMFYUI_HOST", "COMFYUI_PORT"],
    name: "COMFYUI_SERVER_URL",
    join: (host, port) =>
      host || port ? `${host?.replace(/^(.*:.*:.*)$/, "[$1]") || "localhost"}:${port || 8188}` : undefined,
  },
  {
    parts: ["CF_ACCESS_CLIENT_ID", "CF_ACCESS_CLIENT_SECRET"],
    name: "COMFYUI_HEADERS",
    join: (id, secret) => (id && secret ? `CF-Access-Client-Id: ${id}; CF-Access-Client-Secret: ${secret}` : undefined),
  },
];

/** Our own spelling of a setting comes last, so it wins. Names that mean nothing to us are passed on as they are. */
export function translated(lines: Assignment[]): Assignment[] {
  const values = new Map(lines);
  const joined = JOINED.flatMap(({ parts, name, join }): Assignment[] => {
    const value = join(...parts.map((part) => values.get(part)));
    if (value) for (const part of parts) values.delete(part);
    return value ? [[name, value]] : [];
  });
  const isForeign = joined.length > 0 || [...values.keys()].some((name) => Object.hasOwn(RENAMED, name));
  // There, a ceiling of 0 means none.
  if (isForeign && values.get("COMFYUI_DOWNLOAD_MAX_GB") === "0") values.delete("COMFYUI_DOWNLOAD_MAX_GB");
  const own = [...values].filter(([name]) => !Object.hasOwn(RENAMED, name));
  const renamed = [...values].flatMap(([name, value]): Assignment[] =>
    Object.hasOwn(RENAMED, name) && value ? [[RENAMED[name] as string, value]] : [],
  );
  return [...joined, ...renamed, ...own];
}
