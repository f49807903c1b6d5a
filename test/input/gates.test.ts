// Servers behind gates and proxies, and servers with several users.
import { expect, test } from "bun:test";
import { colourImage, saved, setup, TEXT_TO_IMAGE } from "../runs/setup.ts";
import { easel, mockComfy } from "../support/easel.ts";
import { later } from "../support/scratch.ts";

const GRAPH = { 1: colourImage(5), 2: saved("1") };

/** A proxy in front of a mock. `answer` may reply in its place, or change the address that is asked. */
function proxy(mock, answer) {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const url = new URL(request.url);
      const { method } = request;
      const body = method === "POST" ? await request.bytes() : undefined;
      return answer(url) ?? fetch(mock.url + url.pathname + url.search, { method, body, headers: request.headers });
    },
  });
  later(() => server.stop(true));
  return server.url.origin;
}

test.each([
  "CF-Access-Client-Id: id.access; CF-Access-Client-Secret: made-up-secret; Cookie: a=1; b=2",
  "CF-Access-Client-Id:id.access\nCF-Access-Client-Secret: made-up-secret\nCookie: a=1; b=2",
  '{"CF-Access-Client-Id": "id.access", "CF-Access-Client-Secret": "made-up-secret", "Cookie": "a=1; b=2"}',
])("COMFYUI_HEADERS gets through a gate: %j", async (COMFYUI_HEADERS) => {
  const requireHeaders = {
    "CF-Access-Client-Id": "id.access",
    "CF-Access-Client-Secret": "made-up-secret",
    Cookie: "a=1; b=2",
  };
  const { runGraph, mock, context } = await setup({ mock: { requireHeaders }, env: { COMFYUI_HEADERS } });
  expect((await runGraph(GRAPH)).text).toStartWith("Done");
  expect([mock.submitted.length, context.comfy.socket.isOpen]).toEqual([1, true]);
  expect(context.settings.secrets).toContain("made-up-secret");
});

test("an address may end in /api", async () => {
  const { mock, another } = await setup();
  const { call } = await another({ COMFYUI_SERVER_URL: `${mock.url}/api/` });
  await call("workflow_run", { workflow_ref: TEXT_TO_IMAGE, overrides: { steps: 1, width: 64, height: 64 } });
  expect(mock.submitted).toHaveLength(1);
});

test("a user is named as the editor shows them, and an unknown one gets the list", async () => {
  const { call, another, put, mock } = await setup({ mock: { users: ["Ana_1f3a", "Борис_77c0"] } });
  const args = { workflow_ref: put("graph.json", GRAPH), output_file_name: "server:mine" };
  for (const reply of [
    await call("save_workflow", args),
    await call("status"),
    await call("discover_workflows", { source: "server" }),
  ])
    expect(reply.text).toContain('Set COMFYUI_USER_ID to a name: "Ana", "Борис"');
  expect((await (await another({ COMFYUI_USER_ID: "ana" })).call("save_workflow", args)).isError).toBeFalsy();
  const read = await fetch(`${mock.url}/userdata/workflows%2Fmine.json`, { headers: { "comfy-user": "Ana_1f3a" } });
  expect(read.status).toBe(200);
  const stranger = await another({ COMFYUI_USER_ID: "Anna" });
  expect((await stranger.call("workflow_run", { workflow_ref: "server:mine" })).text).toContain(
    '"Anna" is not exactly one',
  );
});

test("a proxy that decodes paths is named wherever it is met", async () => {
  const url = proxy(
    await mockComfy(),
    (asked) => void Object.assign(asked, { pathname: asked.pathname.replaceAll("%2F", "/") }),
  );
  const { call } = await easel(url);
  const calls = [
    ["status", {}],
    ["discover_workflows", { source: "server" }],
    ["discover_workflows", { query: "image" }],
    ["workflow_run", { workflow_ref: TEXT_TO_IMAGE }],
    ["save_workflow", { workflow_ref: "template:default/default", output_file_name: "server:other" }],
  ];
  for (const [tool, args] of calls) expect((await call(tool, args)).text).toContain("must pass %2F in paths unchanged");
});

test.each([
  ["/userdata/", "workflow_run", { workflow_ref: TEXT_TO_IMAGE }],
  ["/templates/", "get_workflow", { workflow_ref: "template:default/default" }],
  ["/view", "show_output", { filename: "example.png [input]" }],
  ["/view", "workflow_run", { workflow_ref: TEXT_TO_IMAGE, overrides: { steps: 1, width: 64, height: 64 } }],
])("a login page at %s is never taken for the file that %s wants", async (route, tool, args) => {
  const page = () => new Response("<html>Sign in</html>", { headers: { "content-type": "text/html" } });
  const { call } = await easel(
    proxy(await mockComfy(), ({ pathname }) => (pathname.includes(route) ? page() : undefined)),
  );
  expect(await call(tool, args)).toMatchObject({ isError: true, text: expect.stringContaining("login page") });
});
