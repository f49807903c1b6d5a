import { expect, test } from "bun:test";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadSettings } from "../../src/base/settings.ts";
import { tasksUnderWay } from "../../src/services/work/records.ts";
import { openServices } from "../../src/tools/services.ts";
import { binary, command, connect, scratchEnv } from "../support/easel.ts";
import { httpClient, httpServer } from "../support/http.ts";
import { testUnlessWindows } from "../support/needs.ts";
import { later, pathsIn } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { ARGS, heldDownload } from "./held.ts";

const MAIN = join(import.meta.dir, "../../src/main.ts");
const TOKEN = "hf_a-secret-for-this-test";

function isAlive(pid) {
  try {
    process.kill(pid, 0);
    // A container may have nothing that collects the orphans which have ended.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** The task whose worker has the download under way. The worker ends with the test, however that goes. */
async function taskOf(s) {
  await s.stalled();
  const [task] = await tasksUnderWay(s.context.state);
  expect(task.pid).not.toBe(process.pid);
  later(() => isAlive(task.pid) && process.kill(task.pid, "SIGKILL"));
  return { ...task, gone: () => until(() => !isAlive(task.pid)) };
}

async function expectToFinish(s, { id, gone }) {
  s.letGo();
  await gone();
  s.expectWhole();
  expect((await s.call("download_model", { id })).data.state).toBe("installed");
  expect(await s.context.state.ids("workers")).toEqual([]);
}

test("work outlives the MCP client that started it, and leaves no process", async () => {
  const s = await heldDownload();
  const { client, call } = await connect(s.env);
  await call("download_model", { ...ARGS, timeout: 0 });
  const task = await taskOf(s);
  await client.close();
  await expectToFinish(s, task);
});

test("over HTTP, work outlives a session that ends in mid-call", async () => {
  const s = await heldDownload();
  const { call, transport } = await httpClient(await httpServer(s.env));
  call("download_model", ARGS).catch(() => {});
  const task = await taskOf(s);
  await transport.terminateSession();
  expect(await s.context.state.ids("task-cancels")).toEqual([]);
  await expectToFinish(s, task);
});

test("an MCP client that cancels its call cancels the work", async () => {
  const s = await heldDownload();
  const { call } = await connect(s.env);
  const abort = new AbortController();
  call("download_model", ARGS, { signal: abort.signal }).catch(() => {});
  const { id, gone } = await taskOf(s);
  abort.abort();
  await gone();
  expect((await s.call("download_model", { id })).data.state).toBe("cancelled");
});

test("work outlives a command that is killed", async () => {
  const s = await heldDownload();
  const child = Bun.spawn([binary(), "call", "download_model", JSON.stringify(ARGS)], { env: s.env });
  const task = await taskOf(s);
  child.kill("SIGKILL");
  await child.exited;
  await expectToFinish(s, task);
});

testUnlessWindows("signals")("Ctrl-C cancels a command's work", async () => {
  const s = await heldDownload();
  const child = Bun.spawn([binary(), "call", "download_model", JSON.stringify(ARGS)], { env: s.env });
  const { id, gone } = await taskOf(s);
  child.kill("SIGINT");
  await gone();
  expect((await s.call("download_model", { id })).data.state).toBe("cancelled");
});

test.skipIf(!Bun.which("deno"))(
  "where Deno is installed, its command with a timeout leaves its work running",
  async () => {
    const s = await heldDownload();
    const args = ["call", "download_model", JSON.stringify({ ...ARGS, timeout: 0 })];
    const { stdout } = await command(args, s.env, { program: ["deno", "run", "--allow-all", MAIN] });
    expect(stdout).toStartWith("Still running");
    await expectToFinish(s, await taskOf(s));
  },
);

test("a worker has its starter's settings, and their secrets are on no command line or disk", async () => {
  const s = await heldDownload({ env: { HF_TOKEN: TOKEN }, route: { token: TOKEN }, caller: { detachesWork: true } });
  mkdirSync(s.env.COMFYUI_CONFIG_DIR);
  writeFileSync(s.context.settings.file, "COMFYUI_DOWNLOAD_MAX_GB=0.000001\n");
  await s.call("download_model", { ...ARGS, timeout: 0 });
  const task = await taskOf(s);
  const stored = pathsIn(s.env.COMFYUI_STATE_DIR).filter((name) => name.endsWith(".json"));
  const files = stored.map((name) => join(s.env.COMFYUI_STATE_DIR, name));
  if (process.platform === "linux") files.push(`/proc/${task.pid}/cmdline`);
  for (const file of files) expect(readFileSync(file, "utf8")).not.toContain(TOKEN);
  await expectToFinish(s, task);
});

test("a model that a worker fetched is at once among its loader's choices", async () => {
  const s = await heldDownload({ route: { holdAt: [] }, caller: { detachesWork: true } });
  const loader = async () => JSON.stringify((await s.context.comfy.catalogue.of(["LoraLoader"])).get("LoraLoader"));
  expect(await loader()).not.toContain('"m.safetensors"');
  await s.call("download_model", ARGS);
  expect(await loader()).toContain('"m.safetensors"');
});

test("a worker is cancelled from another process, and ends", async () => {
  const s = await heldDownload({ caller: { detachesWork: true } });
  await s.call("download_model", { ...ARGS, timeout: 0 });
  const { id, gone } = await taskOf(s);
  const { stdout } = await command(["call", "interrupt_workflow", JSON.stringify({ prompt_id: id })], s.env);
  expect(stdout).toStartWith("Cancelled");
  await gone();
  expect(s.arrived()).toBe(false);
});

test("a worker ends when its state folder is deleted", async () => {
  const s = await heldDownload({ caller: { detachesWork: true } });
  await s.call("download_model", { ...ARGS, timeout: 0 });
  const { gone } = await taskOf(s);
  rmSync(s.context.state.path("workers"), { recursive: true });
  await gone();
  expect(s.arrived()).toBe(false);
});

test("with the built-in mock, work stays in the process that has the mock", async () => {
  const services = await openServices(loadSettings(scratchEnv("", { MOCK: "true" })));
  later(() => services.close());
  expect(services.detachesWork).toBe(false);
});
