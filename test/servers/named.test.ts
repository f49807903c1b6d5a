import { expect, test } from "bun:test";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { redact, rememberSecrets } from "../../src/base/secrets.ts";
import { loadSettings, SERVER_SETTINGS } from "../../src/base/settings.ts";
import { storeSettings } from "../../src/base/settings-store.ts";
import { onServer } from "../../src/services/servers.ts";
import { runTask } from "../../src/services/work/task.ts";
import { easel, mockComfy, scratchEnv } from "../support/easel.ts";
import { later } from "../support/scratch.ts";
import { flatImage, node, wire } from "../support/wire.ts";

const KEYS = { COMFY_API_KEY: "home-key-1a2b3c4d", COMFY_API_KEY__BIG_GPU: "away-key-5e6f7a8b" };
const INVERT = {
  1: node("LoadImage", { image: "example.png" }),
  2: node("ImageInvert", { image: ["1", 0] }),
  3: node("SaveImage", { images: ["2", 0], filename_prefix: "inverted" }),
};

/** A mock behind a relay that notes the key of each request. */
async function watched() {
  const mock = await mockComfy();
  const keys = new Set();
  const relay = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      keys.add(request.headers.get("x-api-key"));
      const { pathname, search } = new URL(request.url);
      if (pathname === "/ws") return new Response(null, { status: 404 });
      const headers = { "content-type": request.headers.get("content-type") ?? "" };
      return fetch(mock.url + pathname + search, { method: request.method, headers, body: request.body });
    },
  });
  later(() => relay.stop(true));
  const api = wire(mock.url);
  return { url: relay.url.origin, keys, api, jobs: async () => Object.values((await api.get("/history")).body) };
}

async function twoServers(more = {}) {
  const [home, away] = [await watched(), await watched()];
  const user = await easel(home.url, { ...KEYS, COMFYUI_SERVER_URL__BIG_GPU: away.url, ...more });
  writeFileSync(join(user.workspace, "flat.json"), JSON.stringify(flatImage()));
  writeFileSync(join(user.workspace, "invert.json"), JSON.stringify(INVERT));
  return { home, away, ...user };
}

test("a named server takes none of the default one's settings, and shares the rest", () => {
  const own = Object.fromEntries(SERVER_SETTINGS.map((name) => [name, "1"]));
  const settings = loadSettings(
    scratchEnv("http://a", { ...own, COMFYUI_HEADERS: "A: b", COMFYUI_SERVER_URL__GPU: "b:1", HF_TOKEN: "shared" }),
  );
  const gpu = settings.ofServer("gpu");
  expect(SERVER_SETTINGS.filter((name) => gpu[name] !== undefined)).toEqual(["COMFYUI_SERVER_URL", "COMFY_API_HEADER"]);
  expect([gpu.COMFYUI_SERVER_URL, gpu.COMFY_API_HEADER, gpu.HF_TOKEN]).toEqual(["http://b:1", "X-API-Key", "shared"]);
  expect(settings.serverNames).toEqual(["default", "gpu"]);
});

test("every server's secrets are masked for all of them", () => {
  const settings = loadSettings(scratchEnv("http://a", { ...KEYS, COMFYUI_SERVER_URL__BIG_GPU: "b" }));
  const gpu = settings.ofServer("big-gpu");
  rememberSecrets(gpu, ["learnt-9c0d1e2f"]);
  const text = `${Object.values(KEYS).join(" ")} learnt-9c0d1e2f`;
  expect([redact(text, settings), redact(text, gpu)]).toEqual(Array(2).fill("[secret] [secret] [secret]"));
});

test("the file holds each server's lines, and a fault is named by its own variable", async () => {
  const env = scratchEnv();
  const file = join(env.COMFYUI_CONFIG_DIR, "settings.env");
  mkdirSync(env.COMFYUI_CONFIG_DIR);
  writeFileSync(file, "COMFY_API_KEY__GONE=abc\nHF_TOKEN__GPU=abc\n");
  await storeSettings(file, { COMFYUI_SERVER_URL: "ftp://x", COMFYUI_OFFLINE: "true" }, "gpu");
  expect(readFileSync(file, "utf8")).toEndWith("COMFYUI_SERVER_URL__GPU=ftp://x\nCOMFYUI_OFFLINE=true\n");
  expect(loadSettings(env).problems).toEqual([
    expect.stringContaining("there is no setting HF_TOKEN__GPU"),
    expect.stringContaining("Set COMFYUI_SERVER_URL__GONE"),
    expect.stringContaining("COMFYUI_SERVER_URL__GPU must be an address"),
  ]);
});

test("status shows both, and each gets only its own key", async () => {
  const { call, home, away } = await twoServers();
  const { text, data } = await call("status");
  expect(data.other_servers).toMatchObject([{ name: "big-gpu", url: away.url, reachable: true }]);
  expect(text).toContain(`Server "big-gpu": ComfyUI`);
  expect((await call("status", { server: "Big_GPU" })).data.url).toBe(away.url);
  expect([[...home.keys], [...away.keys]]).toEqual([[KEYS.COMFY_API_KEY], [KEYS.COMFY_API_KEY__BIG_GPU]]);
});

test("an unknown name runs nothing", async () => {
  const { call, home } = await twoServers();
  const { text, data } = await call("workflow_run", { workflow_ref: "flat.json", server: "gpu" });
  expect([data.code, await home.jobs()]).toEqual(["not_found", []]);
  expect(text).toContain("only default, big-gpu");
});

test.each([
  ["run", {}, 1],
  ["sweep", { sweep: { "1.color": [1, 2] } }, 2],
  ["batch", { rows: [{ "1.color": 1 }, { "1.color": 2 }, { "1.color": 3 }] }, 3],
])("the id of a %s leads back to its server", async (_kind, args, count) => {
  const { call, home, away } = await twoServers();
  const started = await call("workflow_run", { workflow_ref: "flat.json", server: "big-gpu", timeout: 0, ...args });
  const [prompt_id] = /(sweep|batch)-[\da-f]+|[\da-f-]{36}/.exec(started.text);
  const ended = await call("wait_for_workflow", { prompt_id, timeout: 50 });
  expect([ended.isError ?? false, ended.text.split("\n")[0]]).toEqual([false, "Server: big-gpu"]);
  expect([(await away.jobs()).length, home.keys.size]).toEqual([count, 0]);
});

test("a past run runs again where it ran, unless a server is named", async () => {
  const { call, home, away } = await twoServers();
  await call("workflow_run", { workflow_ref: "flat.json", server: "big-gpu" });
  await call("workflow_run", { workflow_ref: "run:last" });
  await call("workflow_run", { workflow_ref: "run:last", server: "default" });
  expect([(await away.jobs()).length, (await home.jobs()).length]).toEqual([2, 1]);
});

test.each(["false", "true"])("one server's output is another's input (no copies: %s)", async (noCopies) => {
  const { call, home, away } = await twoServers({ COMFYUI_DISABLE_WORKSPACE_SAVE: noCopies });
  // The default server has another picture under the same name.
  await call("workflow_run", { workflow_ref: "flat.json", overrides: { "1.color": 5 } });
  await call("workflow_run", { workflow_ref: "flat.json", overrides: { "1.color": 9 }, server: "big-gpu" });
  expect(
    (await call("workflow_run", { workflow_ref: "invert.json", overrides: { image: "run:last" } })).isError,
  ).toBeFalsy();
  const made = await away.api.view((await away.jobs())[0].outputs[2].images[0]);
  const given = await home.api.view({ filename: (await home.jobs())[1].prompt[2][1].inputs.image, type: "input" });
  expect(given.bytes).toEqual(made.bytes);
  expect([[...home.keys], [...away.keys]]).toEqual([[KEYS.COMFY_API_KEY], [KEYS.COMFY_API_KEY__BIG_GPU]]);
});

test("a task's id leads back to its server, and the same work on another is another task", async () => {
  const { context, call } = await twoServers();
  const kind = {
    ...{ name: "where", tool: "download_model", idArgument: "id" },
    perform: async (_input, { comfy }) => comfy.server.name,
    word: (name, { comfy }) => ({ text: `done on ${name}, worded on ${comfy.server.name}` }),
  };
  context.workKinds = { where: async () => ({ default: kind }) };
  const start = async (name) => (await runTask(kind, { title: "same", input: {} }, onServer(name, context))).id;
  const ids = [await start("default"), await start("big-gpu")];
  const replies = await Promise.all(ids.map((prompt_id) => call("wait_for_workflow", { prompt_id })));
  expect(replies.map(({ text }) => text)).toEqual([
    expect.stringContaining("done on default, worded on default"),
    expect.stringContaining("done on big-gpu, worded on big-gpu"),
  ]);
});
