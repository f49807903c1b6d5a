import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadSettings } from "../../src/base/settings.ts";
import { command, connect, mockComfy, scratchEnv } from "../support/easel.ts";
import { until } from "../support/until.ts";
import { flatImage, wire } from "../support/wire.ts";

const jobsOn = async ({ url }) => Object.keys((await wire(url).get("/history")).body);

test("configure adds a server with its own credentials and bridge, and forgets it again", async () => {
  const env = scratchEnv("http://127.0.0.1:1", { COMFY_API_KEY: "home-key-1a2b3c4d" });
  const configure = (args, stdin) => command(["configure", "--server", "Big-GPU", ...args], env, { stdin });
  expect((await configure(["--user", "me"])).stderr).toContain("needs an address");

  const root = join(env.HOME, "ComfyUI");
  mkdirSync(join(root, "custom_nodes"), { recursive: true });
  const lines = 'COMFYUI_HEADERS=X-Gate: open; X-Other: 2\nCOMFYUI_LAUNCH_ARGS=--lowvram --base-directory "a b"';
  await configure(["--url", "127.0.0.1:2", "--root", root, "--from-env", "--stdin"], lines);
  await command(["install-bridge", "--server", "big-gpu"], env);
  const [home, gpu] = ["default", "big-gpu"].map((name) => loadSettings(env).ofServer(name));
  expect([gpu.COMFYUI_SERVER_URL, gpu.COMFYUI_ROOT, gpu.COMFY_API_KEY]).toEqual([
    "http://127.0.0.1:2",
    root,
    undefined,
  ]);
  expect(gpu.COMFYUI_HEADERS).toEqual({ "x-gate": "open", "x-other": "2" });
  expect(gpu.COMFYUI_LAUNCH_ARGS).toEqual(["--lowvram", "--base-directory", "a b"]);
  expect([home.COMFYUI_BRIDGE_TOKEN, home.COMFYUI_ROOT, gpu.COMFYUI_BRIDGE_TOKEN.length]).toEqual([
    undefined,
    undefined,
    43,
  ]);

  await configure(["--remove"]);
  expect(readFileSync(home.file, "utf8")).not.toContain("__BIG_GPU");
});

test("a batch's worker and the collector reach the named server", async () => {
  const [home, away] = [await mockComfy(), await mockComfy({ historyLagMs: 500 })];
  const env = scratchEnv(home.url, { COMFYUI_SERVER_URL__GPU: away.url });
  const inWorkspace = (...parts) => join(env.MCP_WORKSPACE_DIR, ...parts);
  writeFileSync(inWorkspace("w.json"), JSON.stringify(flatImage()));
  writeFileSync(inWorkspace("rows.csv"), "name,1.color\na,1\nb,2\n");
  await command(["run", "w.json", "--server", "gpu", "--each", "rows.csv", "--output-dir", "out"], env);
  expect(readdirSync(inWorkspace("out"))).toEqual(expect.arrayContaining(["a.png", "b.png"]));

  const { stdout } = await command(
    ["call", "workflow_run", "workflow_ref=w.json", "server=gpu", "timeout=0", "--json"],
    env,
  );
  const folder = inWorkspace("comfyui", JSON.parse(stdout).prompt_id);
  await until(() => existsSync(folder) && readdirSync(folder).some((name) => name.endsWith(".png")));
  expect([(await jobsOn(away)).length, await jobsOn(home)]).toEqual([3, []]);
});

test("server is listed only where there is a choice", async () => {
  const { url } = await mockComfy();
  const argumentsOf = async ({ client }) =>
    (await client.listTools()).tools.map(({ inputSchema }) => inputSchema.properties);
  expect((await argumentsOf(await connect(scratchEnv(url)))).filter(({ server }) => server)).toEqual([]);

  const listed = await argumentsOf(await connect(scratchEnv(url, { COMFYUI_SERVER_URL__GPU: url })));
  for (const { server } of listed) expect(server).toEqual({ type: "string", enum: ["default", "gpu"] });
});
