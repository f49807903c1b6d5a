// What a Windows user does in their first hour, through the executable and a real MCP client.
import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { HF, HF_PATH, host, published as hosted, safetensors } from "../provision/hub.ts";
import { binary, command, connect, mockComfy, scratchEnv } from "../support/easel.ts";
import { filesIn, freeUrl, PYTHON, packageIndex, published, run, writeFiles } from "../support/install.ts";
import { describeWindows } from "../support/needs.ts";
import { mockRegistry } from "../support/registry.ts";
import { later, scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { hold, portableBuild } from "./setup.ts";

const MODEL = safetensors();
const taskIn = ({ text }) => /with task: "([\w-]+)"/.exec(text)?.[1];

/** A user with Cursor and a portable build, whose main.py hands its requests to a mock. */
async function newUser() {
  const home = join(scratch(), "Иван Петров");
  const url = freeUrl();
  const folder = join(home, "Мои программы", "ComfyUI_windows_portable (1)");
  const build = portableBuild(folder, new URL(url).port);
  const mock = await mockComfy({ root: build.root });
  const python_version = await run(PYTHON, "-c", "import sys; print(sys.version)");
  mock.faults.http.push({ path: "/system_stats", reply: 200, body: { system: { python_version } } });
  writeFiles(build.root, { relay: new URL(mock.url).port });
  writeFiles(home, { ".cursor/mcp.json": "{}", "Мои работы/.keep": "" });
  const kit = published("kit", { "1.0.0": { "requirements.txt": "plain" }, "2.0.0": { "requirements.txt": "plain" } });
  const { COMFYUI_CONFIG_DIR, COMFYUI_STATE_DIR, ...rest } = scratchEnv(url);
  const env = {
    ...rest,
    PATH: scratch(),
    HOME: home,
    USERPROFILE: home,
    APPDATA: join(home, "AppData/Roaming"),
    LOCALAPPDATA: join(home, "AppData/Local"),
    TEMP: scratch(),
    MCP_WORKSPACE_DIR: join(home, "Мои работы"),
    HF_ENDPOINT: (await host({ [`${HF_PATH}/m.safetensors`]: hosted(MODEL) })).url,
    COMFYUI_REGISTRY_URL: mockRegistry([kit]).url,
    PIP_INDEX_URL: packageIndex([{ name: "plain", version: "1.0" }]).url,
    PIP_CONFIG_FILE: "nul",
  };
  later(() => command(["call", "process", "action=stop"], env));
  return { ...build, home, folder, url, env };
}

/** Installs, and gives what starts the server as the client would. */
async function install({ env, home, url, folder }) {
  const { code, stdout, stderr } = await command(["install", "--yes", "--url", url, "--root", `${folder}"`], env);
  const { comfyui } = JSON.parse(readFileSync(join(home, ".cursor/mcp.json"), "utf8")).mcpServers ?? {};
  expect(comfyui?.command, `${code} ${stdout}${stderr}`).toBe(
    join(env.LOCALAPPDATA, "Programs/comfy-easel/comfy-easel.exe"),
  );
  return async (more) => {
    const options = { program: [comfyui.command], capabilities: { elicitation: { form: {} } } };
    const { client, call } = await connect({ ...env, ...comfyui.env, ...more }, options);
    client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { approve: true } }));
    const succeed = async (tool, args) => {
      let reply = await call(tool, args, { timeout: 120_000 });
      // On a loaded machine, installs outlast a call.
      while (taskIn(reply)) reply = await call(tool, { task: taskIn(reply) });
      expect(reply.isError, reply.text).toBeFalsy();
      return reply;
    };
    return { client, succeed, act: (action) => succeed("process", { action, timeout: 100 }) };
  };
}

describeWindows("a user with a portable build", () => {
  test.each(["alone", "while a scanner holds the files"])(
    "installs, starts, runs, downloads, adds a node pack, restarts and stops, %s",
    async (how) => {
      const user = await newUser();
      const { env, root, home } = user;
      const ours = [join(home, "AppData"), join(home, ".cursor"), env.MCP_WORKSPACE_DIR];
      if (how !== "alone") await hold("scan", ...ours, join(root, "models"), join(root, "custom_nodes"));
      const { succeed, act } = await (await install(user))({ hf_token: "hf_not_for_node_packs" });
      expect(existsSync(join(root, "custom_nodes/comfy-easel-bridge/bridge.json"))).toBe(true);

      await act("start");
      expect(JSON.stringify(user.starts()[0].env)).not.toContain("hf_not_for_node_packs");

      const overrides = { positive_prompt: "рыжая лиса", width: 64, height: 64 };
      await succeed("workflow_run", { workflow_ref: "text-to-image", overrides, timeout: 100 });
      const [picture] = Object.keys(filesIn(env.MCP_WORKSPACE_DIR)).filter((path) => path.endsWith(".png"));
      expect(readFileSync(join(env.MCP_WORKSPACE_DIR, picture)).toString("latin1", 1, 4)).toBe("PNG");

      await succeed("download_model", { url: `${HF}/m.safetensors`, folder: "loras", timeout: 100 });
      expect(filesIn(join(root, "models/loras"))).toEqual({
        "m.safetensors": MODEL.toString("latin1"),
        "m.easel.json": expect.stringContaining("acme/demo"),
      });

      await succeed("manage_extension", { action: "install", id: "kit", version: "1.0.0" });
      expect(readdirSync(user.site)).toContain("plain");
      await succeed("manage_extension", { action: "update", id: "kit" });
      expect(readFileSync(join(root, "custom_nodes/kit/__init__.py"), "utf8")).toBe("# 2.0.0\n");

      await act("restart");
      expect(await user.alive()).toEqual([0, 2]);
      await act("stop");
      expect(await user.alive()).toEqual([0, 0]);
    },
    360_000,
  );

  test("starts run_cpu.bat, reads its log, and stops it from another process after it restarted itself", async () => {
    const user = await newUser();
    const env = { ...user.env, COMFYUI_ROOT: user.folder, COMFYUI_LAUNCH_SCRIPT: join(user.folder, "run_cpu.bat") };
    const call = (...args) => command(["call", ...args], env);
    expect((await call("process", "action=start")).stdout).toContain("No module named 'cv2'");
    await user.restartItself();
    await user.restartItself();
    expect(await call("process", "action=stop")).toMatchObject({ code: 0 });
    expect(await user.alive()).toEqual([0, 0, 0]);
  });

  test("installs over two running generations, and the next install clears them away", async () => {
    const user = await newUser();
    const programs = () => readdirSync(join(user.env.LOCALAPPDATA, "Programs/comfy-easel"));
    const running = [await (await install(user))(), await (await install(user))()];
    await install(user);
    expect(programs()).toHaveLength(3);
    for (const { client } of running) await client.close();
    await until(async () => (await install(user)) && programs().length === 1);
    expect(Bun.file(join(user.env.LOCALAPPDATA, "Programs/comfy-easel", programs()[0])).size).toBe(
      Bun.file(binary()).size,
    );
  });
});
