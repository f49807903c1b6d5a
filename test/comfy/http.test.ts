// Reaching ComfyUI through what stands in front of it.
import { expect, test } from "bun:test";
import { networkInterfaces } from "node:os";
import { command, easel, mockComfy, scratchEnv } from "../support/easel.ts";
import { describeIf } from "../support/needs.ts";
import { later } from "../support/scratch.ts";

const small = { steps: 1, width: 64, height: 64 };

function serve(fetch) {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  later(() => server.stop(true));
  return server.url.origin;
}

test.each([
  [{ requireHeaders: { "X-API-Key": "key-12345" } }, { COMFY_API_KEY: "key-12345" }],
  [
    { requireHeaders: { Authorization: "Bearer key-12345" } },
    { COMFY_API_KEY: "key-12345", COMFY_API_HEADER: "Authorization" },
  ],
  [{ basicAuth: { user: "анна", password: "p:ss" } }, { COMFYUI_USER: "анна", COMFYUI_PASSWORD: "p:ss" }],
])("prefix and credentials go with every route and the socket: %j", async (demands, env) => {
  const mock = await mockComfy({ prefix: "/gpu/comfy", ...demands });
  const { call } = await easel(`${mock.url}/`, env);
  const calls = [
    ["workflow_run", { workflow_ref: "template:default/default", overrides: small }],
    ["workflow_run", { workflow_ref: "image-to-image", overrides: { image: "run:last", steps: 1 } }],
    ["save_workflow", { workflow_ref: "run:last", output_file_name: "server:copy.json" }],
    ["discover_workflows", { query: "image" }],
    ["get_workflow", { workflow_ref: "server:copy.json" }],
    ["inspect_node", { query: "sampler" }],
    ["list_models"],
    ["show_output"],
    ["logs"],
    ["status"],
  ];
  for (const [tool, args] of calls) expect([tool, await call(tool, args)]).not.toMatchObject([tool, { isError: true }]);
  const [header] = Object.keys(demands.requireHeaders ?? { Authorization: "" });
  const bare = mock.requests.filter(
    ({ path, headers }) => !path.startsWith("/gpu/comfy/") || !headers[header.toLowerCase()],
  );
  expect(bare).toEqual([]);
  expect([mock.sockets.clients.size, mock.files.output.list().length]).toEqual([1, 2]);
});

test("a redirect to another origin gets no credentials, and no prompt", async () => {
  const other = await mockComfy();
  const url = serve((request) => Response.redirect(other.url + request.url.replace(/^http:\/\/[^/]+/, ""), 307));
  const { call } = await easel(url, { COMFY_API_KEY: "key-12345", COMFYUI_USER: "a", COMFYUI_PASSWORD: "b" });
  expect((await call("workflow_run", { workflow_ref: "server:text-to-image" })).text).toContain(
    `redirects to ${other.url}`,
  );
  expect(other.requests.length).toBeGreaterThan(0);
  expect(other.requests.filter(({ headers }) => headers["x-api-key"] || headers.authorization)).toEqual([]);
  expect(other.submitted).toEqual([]);
});

test("a secret that the server echoes is hidden", async () => {
  const url = serve((request) => new Response(`bad key ${request.headers.get("x-api-key")}`, { status: 401 }));
  const { text } = await (await easel(url, { COMFY_API_KEY: "key-12345" })).call("list_models");
  expect(text).toMatch(/bad key \[secret\].*Check COMFY_API_KEY/);
});

test("a login page is not mistaken for ComfyUI", async () => {
  const url = serve(() => new Response("<html>Sign in</html>"));
  expect((await (await easel(url)).call("list_models")).text).toContain("login page");
});

test.each(["drop", 502])("a read survives one hiccup (%p)", async (reply) => {
  const mock = await mockComfy();
  mock.faults.http.push({ path: /^\/userdata/, times: 1, reply }, { path: /^\/object_info/, times: 1, reply });
  await (await easel(mock.url)).call("workflow_run", { workflow_ref: "server:text-to-image", overrides: small });
  expect(mock.files.output.list()).toHaveLength(1);
});

test("a reply that stalls halfway ends in a clear failure", async () => {
  const url = serve(() => new Response(new ReadableStream({ start: (stream) => stream.enqueue("{") })));
  await expect((await easel(url)).context.comfy.stats(200)).rejects.toThrow("did not answer in time");
});

test("an office proxy never sees what goes to this machine", async () => {
  const [mock, proxy] = [await mockComfy(), await mockComfy()];
  const env = scratchEnv(mock.url, { HTTP_PROXY: proxy.url, http_proxy: proxy.url });
  await command(["run", "text-to-image", "--set", "steps=1"], env);
  expect([mock.submitted.length, proxy.requests]).toEqual([1, []]);
});

const hasIpv6 = Object.values(networkInterfaces())
  .flat()
  .some(({ address }) => address === "::1");
describeIf(hasIpv6, "an IPv6 loopback", { optionalInCi: true })("a server on IPv6 alone", () => {
  test("is reached as localhost, socket too", async () => {
    const mock = await mockComfy({ host: "::1" });
    const { call } = await easel(`localhost:${new URL(mock.url).port}`);
    await call("workflow_run", { workflow_ref: "text-to-image", overrides: small });
    expect([mock.files.output.list().length, mock.sockets.clients.size]).toEqual([1, 1]);
  });
});
