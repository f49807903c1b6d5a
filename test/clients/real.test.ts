// Real clients read what `install` wrote. They run in a network namespace of their own, which has only loopback.
import { expect, test } from "bun:test";
import { delimiter, join } from "node:path";
import { binary } from "../support/easel.ts";
import { scratchHome, standInComfy } from "../support/home.ts";
import { describeIf } from "../support/needs.ts";

/** A node_modules/.bin that holds @openai/codex, @google/gemini-cli and opencode-ai. */
const BIN = process.env.EASEL_CLIENTS_BIN;
const OFFLINE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];

describeIf(BIN, "Linux, and real MCP clients in EASEL_CLIENTS_BIN", { optionalInCi: true })("a real client", () => {
  test.each([
    ["codex", ["mcp", "get", "comfyui"], /enabled: true.*\.local\/bin\/comfy-easel.*tool_timeout_sec: 3600/s],
    ["gemini", ["mcp", "list"], /comfyui: .*comfy-easel serve.* Connected/],
    ["opencode", ["mcp", "list"], /comfyui.*connected/],
  ])(
    "%s accepts its entry",
    async (id, args, accepted) => {
      using comfy = standInComfy();
      const home = scratchHome({}, [binary()]);
      home.write(".gemini/trustedFolders.json", JSON.stringify({ [home.path("project")]: "TRUST_FOLDER" }));
      expect((await home.run(["install", "--yes", "--url", comfy.url, "--client", id])).code).toBe(0);
      const env = { ...home.env, NO_COLOR: "1", PATH: [process.env.PATH, "/usr/sbin"].join(delimiter) };
      const child = Bun.spawn([...OFFLINE, join(BIN, id), ...args], { env, cwd: home.path("project"), stderr: "pipe" });
      expect((await Promise.all([child.stdout.text(), child.stderr.text()])).join("")).toMatch(accepted);
    },
    120_000,
  );
});
