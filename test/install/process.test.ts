import { describe, expect, test } from "bun:test";
import { createHash } from "node:crypto";
import { chmodSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { Hono } from "hono";
import { stopOurs } from "../../src/features/install/process/control.ts";
import { ownLog } from "../../src/features/install/process/log.ts";
import { readLaunch, writeLaunch } from "../../src/features/install/process/record.ts";
import { identify, treeOf } from "../../src/features/install/process/table.ts";
import { installStatus } from "../../src/features/install/status.ts";
import { mockManager } from "../../src/mock/manager.ts";
import { readTask } from "../../src/services/work/records.ts";
import { easel, mockComfy } from "../support/easel.ts";
import {
  describeInstallers,
  describePython,
  localInstall,
  published,
  setEnv,
  spawnCall,
  writeFiles,
} from "../support/install.ts";
import { WINDOWS } from "../support/needs.ts";
import { later, scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { standIn } from "./stand-in.ts";

async function startable(options = {}) {
  const local = await localInstall({ ...options, caller: { oneShot: false, ...options.caller } });
  later(() => stopOurs(local.context));
  return { ...local, ...standIn(local.root), act: (action, more) => local.call("process", { action, ...more }) };
}

describePython("a ComfyUI that we start", () => {
  test("gets its port and arguments but no secret, starts once, and stops as a whole tree", async () => {
    const local = await startable({ env: { COMFYUI_LAUNCH_ARGS: '--cpu --output-directory "a b; $c"' } });
    setEnv({ COMFY_API_KEY: "not-for-packs" });
    const [{ text }] = await Promise.all([local.act("start"), local.act("start")]);
    expect(text).toContain(`broken ("No module named 'cv2'")`);
    expect((await local.act("start")).text).toContain("already running");
    const [{ argv, env }] = local.starts();
    expect(argv.slice(2)).toEqual(["--port", new URL(local.url).port, "--cpu", "--output-directory", "a b; $c"]);
    expect(env.COMFY_API_KEY).toBeUndefined();
    expect(await local.alive()).toEqual([2]);

    await local.act("restart");
    expect(await local.alive()).toEqual([0, 2]);
    await local.act("stop");
    expect(await local.alive()).toEqual([0, 0]);
  });

  test("that crashes shows the end of its output, which stays readable", async () => {
    const local = await startable();
    writeFiles(local.root, { crash: "" });
    const why = expect.stringContaining("RuntimeError: Torch not compiled");
    expect(await local.act("start")).toMatchObject({ isError: true, text: why });
    expect(await ownLog(local.context)).toEqual({ running: false, text: why });
  });

  test("that is slow can be waited for again", async () => {
    const local = await startable();
    writeFiles(local.root, { slow: "" });
    expect((await local.act("start", { timeout: 0 })).data.state).toBe("starting");
    rmSync(join(local.root, "slow"));
    expect((await local.act("start")).data.state).toBe("running");
    expect(await local.alive()).toEqual([2]);
  });

  test("that is slow has an id, by which its start is cancelled or awaited", async () => {
    const local = await startable();
    writeFiles(local.root, { slow: "" });
    const start = async () => ({ prompt_id: (await local.act("start", { timeout: 0 })).data.id });
    const first = await start();
    await until(async () => (await ownLog(local.context)).text.includes("cv2"));
    expect((await local.call("interrupt_workflow", first)).data.state).toBe("cancelled");
    expect(await local.alive()).toEqual([0]);
    const second = await start();
    rmSync(join(local.root, "slow"));
    expect((await local.call("wait_for_workflow", second)).data.state).toBe("done");
    expect(await local.alive()).toEqual([0, 2]);
  });

  test("behind a launcher that has ended is still stopped", async () => {
    const script = join(scratch(), WINDOWS ? "run it.bat" : "run it.sh");
    const local = await startable({ env: { COMFYUI_LAUNCH_SCRIPT: script } });
    const main = `main.py --port ${new URL(local.url).port}`;
    setEnv({ ROOT: local.root, PYTHON: local.python });
    if (WINDOWS) writeFileSync(script, `cd /d "%ROOT%"\r\nstart "ComfyUI" /b "%PYTHON%" ${main}\r\n`);
    else {
      writeFileSync(script, `#!/bin/sh\ncd "$ROOT"; "$PYTHON" ${main} &\n`);
      expect((await local.act("start")).text).toContain("must be executable");
      chmodSync(script, 0o755);
    }
    expect((await local.act("start")).data.state).toBe("running");
    await local.act("stop");
    expect(await local.alive()).toEqual([0]);
  });

  test("is still ours after it has restarted itself, and opens no second browser tab", async () => {
    const local = await startable({ env: { COMFYUI_LAUNCH_ARGS: "--auto-launch" } });
    await local.act("start");
    await local.restartItself();
    expect(local.starts()[1].argv.slice(-2)).toEqual(["--auto-launch", "--disable-auto-launch"]);
    await local.act("stop");
    expect(await local.alive()).toEqual([0, 0]);
  });

  test.each([
    ["stops with us when idle", {}, {}, 0],
    ["outlives us when it has jobs", { busy: "" }, {}, 2],
    ["outlives a call from the command line", {}, { oneShot: true }, 2],
  ])("%s", async (_, files, caller, left) => {
    const local = await startable({ caller });
    writeFiles(local.root, files);
    await local.act("start");
    await local.context.close();
    expect(await local.alive()).toEqual([left]);
  });

  test("with someone else's jobs is stopped or restarted only if the person agrees", async () => {
    const local = await startable({ caller: { approve: async () => "unreachable" } });
    writeFiles(local.root, { busy: "" });
    await local.act("start");
    expect((await local.act("restart")).text).toContain("will be lost: job-1");
    const { data } = await local.act("stop");
    expect([data.code, data.risks, data.token]).toEqual(["needs_consent", ["stop_others_jobs"], undefined]);
    expect(await local.alive()).toEqual([2]);
    await (await easel(local.url, local.env, { approve: async () => "yes" })).call("process", { action: "stop" });
    expect(await local.alive()).toEqual([0]);
  });

  test("is found, with its log, under the name that release 0.1.0 gave its records", async () => {
    const local = await startable();
    await local.act("start");
    const folder = local.context.state.path("processes");
    const earlier = createHash("sha256").update(new URL(local.url).port).digest("hex").slice(0, 12);
    for (const name of readdirSync(folder)) renameSync(join(folder, name), join(folder, earlier + extname(name)));
    expect((await ownLog(local.context)).text).toContain("cv2");
    await local.act("stop");
    expect(await local.alive()).toEqual([0]);
  });

  test("is recognised after we are killed, and stopped only when asked", async () => {
    const local = await startable();
    const killed = spawnCall(local, "process", { action: "start" });
    await killed.stdout.getReader().read();
    killed.kill("SIGKILL");
    const next = await easel(local.url, local.env);
    await next.call("process", { action: "start" });
    // On Windows that is the venv's python.exe, which only starts the real one.
    const tree = await treeOf([await identify((await installStatus(next.context)).pid)]);
    expect(tree.map(({ pid }) => pid)).toContain(local.starts()[0].pids[0]);
    await next.context.close();
    expect(await local.alive()).toEqual([2]);
    await local.act("stop");
    expect(await local.alive()).toEqual([0]);
  });

  test("is not confused with a later process that has its id", async () => {
    const local = await startable();
    await local.act("start");
    const real = await readLaunch(local.context);
    await writeLaunch(
      { ...real, members: real.members.map(({ pid }) => ({ pid, started: "earlier" })) },
      local.context,
    );
    later(() => writeLaunch(real, local.context));
    expect((await local.act("stop")).text).toContain("will not stop it");
    expect(await local.alive()).toEqual([2]);
  });
});

describeInstallers("a restore of packages", () => {
  test("in a worker starts our ComfyUI again, which outlives the worker and stops with us", async () => {
    const packs = [published("kit", { "1.0.0": { "requirements.txt": "plain" } })];
    const local = await startable({
      packs,
      wheels: [{ name: "plain", version: "1.0" }],
      caller: { detachesWork: true },
    });
    await local.act("start");
    const before = local.snapshot();
    const { data } = await local.call("manage_extension", { action: "install", id: "kit" });
    const restored = await local.call("env_checkpoint", { action: "restore", id: data.checkpoint });
    expect(local.plans[1]).toContain("stopped for this and started again");
    expect(local.snapshot()).toEqual(before);
    const worker = await identify((await readTask(local.context.state, restored.data.id)).pid);
    await until(async () => (await treeOf([worker])).every(({ pid }) => pid !== worker.pid));
    expect(await local.alive()).toEqual([0, 2]);
    await local.context.close();
    expect(await local.alive()).toEqual([0, 0]);
  });
});

describe("the user's own ComfyUI", () => {
  /** Manager's reboot drops the connection. The server then turns away `away` looks at it. */
  async function withManager(away) {
    const plugin = (server) =>
      new Hono()
        .get("/manager/version", (c) => c.text("V3.41"))
        .post("/manager/reboot", (c) => {
          if (away !== undefined) server.restart();
          if (away) server.faults.http.push({ path: "/system_stats", reply: 502, times: away });
          return c.body(null);
        });
    const mock = await mockComfy({ plugins: [plugin] });
    mock.faults.http.push({ path: "/manager/reboot", reply: "drop", processed: true });
    mock.log("Before the restart");
    await Bun.sleep(2);
    const reboots = () => mock.requests.filter(({ path }) => path.endsWith("/reboot")).length;
    return { mock, reboots, ...(await easel(mock.url)) };
  }

  test("is never stopped, and cannot be restarted without the bridge or Manager", async () => {
    const { call } = await easel((await mockComfy()).url);
    expect((await call("process", { action: "stop" })).text).toContain("will not stop it");
    expect((await call("process", { action: "restart" })).text).toContain("neither the bridge nor Manager");
  });

  test.each([0, 9])("restarts through Manager, with one request, and is awaited (away for %d looks)", async (away) => {
    const { call, reboots, mock } = await withManager(away);
    expect((await call("process", { action: "restart" })).data.state).toBe("running");
    expect(reboots()).toBe(1);
    expect((await fetch(`${mock.url}/system_stats`)).ok).toBe(true);
  });

  test("that is away for a while after Manager 4's reboot is awaited", async () => {
    const manager = mockManager({ dialect: "v4", downMs: 500 });
    const { call } = await easel((await mockComfy({ plugins: [manager.plugin] })).url);
    expect((await call("process", { action: "restart" })).data.state).toBe("running");
    expect((await call("status")).data.reachable).toBe(true);
    expect(manager.reboots).toBe(1);
  });

  test("that never comes back is a bounded failure, and no second one is started over it", async () => {
    const { call } = await withManager(Infinity);
    const failure = { isError: true, text: expect.stringContaining("has not come back") };
    expect(await call("process", { action: "restart", timeout: 0.2 })).toMatchObject(failure);
    expect(await call("process", { action: "start", timeout: 0 })).toMatchObject(failure);
  });

  test("that takes the request and carries on is not reported as restarted", async () => {
    const { call } = await withManager(undefined);
    expect((await call("process", { action: "restart", timeout: 0 })).text).toContain("has not restarted");
  });

  test("frees its memory on request", async () => {
    const bodies = [];
    const plugin = () => new Hono().post("/free", async (c) => bodies.push(await c.req.json()) && c.body(null));
    const { call } = await easel((await mockComfy({ plugins: [plugin] })).url);
    expect((await call("process", { action: "free_memory" })).text).toMatch(/free, was \d/);
    expect(bodies).toEqual([{ unload_models: true, free_memory: true }]);
  });
});
