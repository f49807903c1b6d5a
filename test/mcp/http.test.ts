import { expect, test } from "bun:test";
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { settingsFile } from "../../src/base/settings.ts";
import { QUIET_SESSIONS_KEPT } from "../../src/mcp/http-sessions.ts";
import { command, mockComfy, scratchEnv } from "../support/easel.ts";
import { httpClient, httpServer } from "../support/http.ts";
import { until } from "../support/until.ts";

const workflow_ref = "server:workflows/text-to-image.json";
const small = { width: 64, height: 64, steps: 2 };
const INITIALIZE = {
  id: 0,
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "bare", version: "0" } },
};

function post(server, message, headers = {}) {
  return fetch(server.url, {
    method: "POST",
    headers: {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      ...server.headers,
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", ...message }),
  });
}

async function statusOf(reply) {
  const response = await reply;
  await response.text();
  return response.status;
}

/** A client with no listening stream, as curl is. */
async function bareSession(server) {
  const response = await post(server, INITIALIZE);
  await response.text();
  const headers = { "mcp-session-id": response.headers.get("mcp-session-id") };
  const send = (message) => post(server, message, headers);
  return { headers, send, ping: () => statusOf(send({ id: "ping", method: "ping" })) };
}

test("the token is made once, kept for its owner alone, and never printed", async () => {
  const env = scratchEnv((await mockComfy()).url);
  const servers = [...(await Promise.all([httpServer(env), httpServer(env)])), await httpServer(env)];
  const { token } = servers[2];
  expect(token).toMatch(/^[\w-]{43}$/);
  if (process.platform !== "win32") expect(statSync(settingsFile(env)).mode & 0o777).toBe(0o600);
  for (const server of servers) {
    expect(server.url).toStartWith("http://127.0.0.1:");
    expect(server.said).toContain(settingsFile(env));
    expect(server.said).not.toContain(token);
    const { call } = await httpClient({ ...server, headers: servers[2].headers });
    expect((await call("status")).content[0].text).not.toContain("changed");
  }
});

test("a token from the environment is used, and not stored", async () => {
  const env = scratchEnv(undefined, { COMFYUI_HTTP_TOKEN: "from: the/environment!" });
  expect(await statusOf(post(await httpServer(env), INITIALIZE))).toBe(200);
  expect(existsSync(settingsFile(env))).toBe(false);
});

test("without the token nothing reaches ComfyUI, even inside a session", async () => {
  const mock = await mockComfy();
  const server = await httpServer(scratchEnv(mock.url));
  const { headers } = await bareSession(server);
  const call = { id: 1, method: "tools/call", params: { name: "comfyui_status" } };
  for (const authorization of ["", "Bearer", "Bearer wrong", `Bearer ${server.token}x`, `Basic ${server.token}`]) {
    expect(await statusOf(post(server, call, { ...headers, authorization }))).toBe(401);
  }
  for (const method of ["GET", "DELETE"]) expect(await statusOf(fetch(server.url, { method, headers }))).toBe(401);
  expect(mock.requests).toEqual([]);
  expect(await statusOf(post(server, call, { ...headers, authorization: `bearer ${server.token}` }))).toBe(200);
  expect(mock.requests).not.toEqual([]);
});

test("only known hosts and origins are served", async () => {
  const args = ["--allow-host", "https://GPU.example/", "--allow-origin", "https://chat.example/room"];
  const server = await httpServer(scratchEnv(), { args: [...args, "--allow-origin", "app://desktop"] });
  const cases = [
    [{ host: "localhost:1" }, 200],
    [{ host: "[::1]:1" }, 200],
    [{ host: "192.0.2.7:9188" }, 200],
    [{ host: "gpu.example" }, 200],
    [{ host: "other.example" }, 403],
    [{ host: "localhost.other.example" }, 403],
    [{ host: "127.0.0.1.other.example" }, 403],
    [{ origin: "http://localhost:6274" }, 200],
    [{ origin: "https://chat.example" }, 200],
    [{ origin: "app://desktop" }, 200],
    [{ origin: "http://chat.example" }, 403],
    [{ origin: "https://gpu.example" }, 403],
    [{ origin: "http://localhost.other.example" }, 403],
    [{ origin: "null" }, 403],
  ];
  for (const [headers, status] of cases) {
    expect([headers, await statusOf(post(server, INITIALIZE, headers))]).toEqual([headers, status]);
  }
});

test("an allowed page passes the browser's preflight, and can read its session's id", async () => {
  const server = await httpServer(scratchEnv());
  const origin = "http://localhost:8080";
  const asked = { origin, "access-control-request-method": "POST", "access-control-request-headers": "authorization" };
  const preflight = await fetch(server.url, { method: "OPTIONS", headers: asked });
  expect([preflight.status, preflight.headers.get("access-control-allow-headers")]).toEqual([204, "authorization"]);
  expect(Object.fromEntries((await post(server, INITIALIZE, { origin })).headers)).toMatchObject({
    "access-control-allow-origin": origin,
    "access-control-expose-headers": "Mcp-Session-Id",
  });
});

test("clients that call at once each get their own job and progress", async () => {
  const mock = await mockComfy({ faults: { hold: true } });
  const server = await httpServer(scratchEnv(mock.url));
  const clients = await Promise.all([1, 2, 3].map(() => httpClient(server)));
  const told = new Set();
  const calls = clients.map(({ call }, seed) =>
    call("workflow_run", { workflow_ref, overrides: { ...small, seed } }, { onprogress: () => told.add(seed) }),
  );
  await until(() => told.size === 3 && mock.submitted.length === 3);
  mock.faults.hold = false;
  for (const [seed, { content }] of (await Promise.all(calls)).entries()) {
    expect(content[0].text).toContain(mock.submitted.find(({ prompt }) => prompt[3].inputs.seed === seed).prompt_id);
    expect(content[1].type).toBe("image");
  }
});

test("a cancelled call lets go of its connection", async () => {
  const mock = await mockComfy({ faults: { hold: true } });
  const { send, ping } = await bareSession(await httpServer(scratchEnv(mock.url)));
  const params = { name: "comfyui_workflow_run", arguments: { workflow_ref, overrides: small, timeout: 600 } };
  const reply = send({ id: 7, method: "tools/call", params });
  await until(() => mock.queue.running);
  await send({ method: "notifications/cancelled", params: { requestId: 7 } });
  expect(await (await reply).text()).not.toContain("result");
  expect(await ping()).toBe(200);
});

test("a session that was ended is gone", async () => {
  const server = await httpServer(scratchEnv());
  const { headers, ping } = await bareSession(server);
  await fetch(server.url, { method: "DELETE", headers: { ...server.headers, ...headers } });
  expect(await ping()).toBe(404);
});

test("abandoned sessions are dropped, oldest first, and never one that is connected", async () => {
  const server = await httpServer(scratchEnv());
  const [listener, leaver, oldest, active] = await Array.fromAsync([1, 2, 3, 4], () => bareSession(server));
  const listen = ({ headers }, signal) =>
    fetch(server.url, { headers: { ...server.headers, ...headers, accept: "text/event-stream" }, signal });
  const leaving = new AbortController();
  const [stream] = await Promise.all([listen(listener), listen(leaver, leaving.signal)]);
  leaving.abort();
  for (let count = 0; count < QUIET_SESSIONS_KEPT + 20; count++) {
    await bareSession(server);
    await active.ping();
  }
  expect(await Promise.all([listener, active, leaver, oldest].map(({ ping }) => ping()))).toEqual([200, 200, 404, 404]);
  // Used only now, since a response that is collected as garbage closes its connection.
  await stream.body.cancel();
});

test("a request that is not MCP gets a reason", async () => {
  const server = await httpServer(scratchEnv());
  expect(await (await fetch(new URL("/", server.url))).text()).toContain("endpoint is /mcp");
  expect(await statusOf(post(server, { id: 1, method: "ping" }))).toBe(400);
  expect(await statusOf(post(server, { nonsense: true }))).toBe(400);
});

test.each([
  [["--port", "0"], {}, "need --http"],
  [["--http", "--port", "0", "--allow-origin", "*"], {}, "--allow-origin"],
  [["--http", "--port", "0", "--allow-host", "*"], {}, "--allow-host"],
  [["--http", "--port", "0"], { COMFYUI_HTTP_TOKEN: "пароль" }, "COMFYUI_HTTP_TOKEN must be"],
])("serve %j is refused", async (args, more, reason) => {
  const { code, stderr } = await command(["serve", ...args], scratchEnv(undefined, more));
  expect([code, stderr]).toEqual([1, expect.stringContaining(reason)]);
});

test("serving over stdio loads no HTTP server", async () => {
  const { metafile } = await Bun.build({ entrypoints: [resolve("src/cli/serve.ts")], target: "bun", metafile: true });
  const loaded = new Set(["src/cli/serve.ts"]);
  for (const file of loaded) {
    for (const { path, kind } of metafile.inputs[file]?.imports ?? []) if (kind !== "dynamic-import") loaded.add(path);
  }
  expect([...loaded]).toContain("src/mcp/server.ts");
  expect([...loaded].filter((path) => /hono|streamablehttp|mcp\/http|runtime\/serve/i.test(path))).toEqual([]);
});
