// An .mcpb bundle: what Claude Desktop installs on a double click. A manifest cannot choose by CPU, so each target has one.
import { type Zippable, zipSync } from "fflate";
import project from "../../package.json" with { type: "json" };
import { SETTINGS, type SettingName } from "../../src/base/settings.ts";
import { executableName, type Target } from "./targets.ts";

/** The fields of the form that the app shows. */
const FIELDS = {
  COMFYUI_SERVER_URL: { title: "ComfyUI address", type: "string" },
  COMFY_API_KEY: { title: "API key", type: "string" },
  MCP_WORKSPACE_DIR: { title: "Folder for results", type: "directory" },
  COMFYUI_ROOT: { title: "ComfyUI folder", type: "directory" },
} satisfies Partial<Record<SettingName, object>>;

const UNIX = 3;
const EXECUTABLE_FILE = 0o100755 * 2 ** 16;

function manifestOf(target: Target, entry: string): object {
  const names = Object.keys(FIELDS) as (keyof typeof FIELDS)[];
  const field = (name: keyof typeof FIELDS): object => ({
    ...FIELDS[name],
    description: SETTINGS[name].about.replaceAll("`", ""),
    sensitive: "secret" in SETTINGS[name],
    // With no default, the app would pass the placeholder itself. Blank leaves settings.env in charge.
    default: "",
  });
  return {
    manifest_version: "0.3",
    name: project.name,
    version: project.version,
    description: project.description,
    author: { name: `The ${project.name} project` },
    license: project.license,
    server: {
      type: "binary",
      entry_point: entry,
      mcp_config: {
        command: `\${__dirname}/${entry}`,
        args: ["serve"],
        env: Object.fromEntries(names.map((name) => [name, `\${user_config.${name}}`])),
      },
    },
    user_config: Object.fromEntries(names.map((name) => [name, field(name)])),
    tools_generated: true,
    compatibility: { platforms: [target.platform] },
  };
}

export function bundle(target: Target, executable: Uint8Array, licences: string): Uint8Array {
  const entry = `server/${executableName(project.name, target)}`;
  const files: Zippable = {
    "manifest.json": Buffer.from(JSON.stringify(manifestOf(target, entry), null, 2)),
    "LICENSES.txt": Buffer.from(licences),
    [entry]: [executable, { os: UNIX, attrs: EXECUTABLE_FILE }],
  };
  return zipSync(files);
}
