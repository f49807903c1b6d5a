import { expect, test } from "bun:test";
import { readBytes } from "../../src/base/net/body.ts";
import { HttpError } from "../../src/base/net/errors.ts";
import { send } from "../../src/base/net/send.ts";
import { compareVersions } from "../../src/base/semver.ts";
import { loadSettings } from "../../src/base/settings.ts";
import { Registry } from "../../src/services/hubs/registry.ts";
import { easel, mockComfy, scratchEnv } from "../support/easel.ts";
import { later } from "../support/scratch.ts";

function serve(answer) {
  const requests = [];
  const fetch = (request) => answer(requests.push(Object.fromEntries(request.headers)), request);
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  later(() => server.stop(true));
  return { url: server.url.origin, requests };
}

const peer = { silent: (cause) => cause, failed: ({ status }, body) => new HttpError(body, status, body) };
const text = ({ response }) => response.text();
const busy = (after) => new Response("busy", { status: 429, headers: after ? { "retry-after": after } : {} });

test.each(["0", "Thu, 01 Jan 2015 00:00:00 GMT"])("a read is repeated after Retry-After: %s", async (after) => {
  const { url } = serve((count) => (count === 1 ? busy(after) : new Response("here")));
  expect(await send(url, peer, {}, text)).toBe("here");
});

test.each([
  ["a write", "0", { json: {} }],
  ["a GET that changes something", "0", { once: true }],
  ["a read that must wait an hour", "3600", {}],
  ["a read with no time given", undefined, {}],
])("%s is sent once", async (_, after, options) => {
  const { url, requests } = serve(() => busy(after));
  await expect(send(url, peer, options, text)).rejects.toMatchObject({ code: "busy" });
  expect(requests).toHaveLength(1);
});

test("only public headers follow a redirect to another origin", async () => {
  const other = serve(() => new Response("here"));
  const first = serve(() => Response.redirect(other.url));
  const credentials = { origin: first.url, headers: { key: "k" } };
  await send(first.url, { ...peer, credentials }, { headers: { token: "t" }, publicHeaders: { open: "o" } }, text);
  expect([...first.requests, ...other.requests].map(({ key, token, open }) => [key, token, open])).toEqual([
    ["k", "t", "o"],
    [undefined, undefined, "o"],
  ]);
});

test("an endless body is given up at the limit", async () => {
  const endless = new Response(new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(1000)) }));
  await expect(readBytes(endless, 5000, "It")).rejects.toMatchObject({ code: "limit_exceeded" });
});

test("the Registry cannot redirect a lookup or an archive to a private address", async () => {
  const inner = serve(() => Response.json({ id: "a" }));
  const { url } = serve(() => Response.redirect(inner.url));
  const registry = new Registry(loadSettings(scratchEnv(undefined, { COMFYUI_REGISTRY_URL: url })));
  await expect(registry.pack("a")).rejects.toMatchObject({ code: "not_allowed" });
  await expect(registry.fetchArchive(new URL(url), "a 1.0.0", 1000)).rejects.toMatchObject({ code: "not_allowed" });
  expect(inner.requests).toEqual([]);
});

test("COMFYUI_OFFLINE leaves ComfyUI as the only one contacted", async () => {
  const [mock, outside] = [await mockComfy(), serve(() => Response.json({}))];
  const mirrors = ["COMFYUI_REGISTRY_URL", "COMFYUI_GITHUB_API_URL", "COMFYUI_CIVITAI_URL", "HF_ENDPOINT"];
  const env = { ...Object.fromEntries(mirrors.map((name) => [name, outside.url])), COMFYUI_OFFLINE: "true" };
  const { call } = await easel(mock.url, { ...env, COMFYUI_MODELS_DIR: scratchEnv().COMFYUI_CONFIG_DIR });
  for (const [tool, args] of [
    ["find_extensions", { query: "upscale" }],
    ["list_packs", { action: "generate_skill", source: "owner/repo" }],
    ["download_model", { url: `${outside.url}/a/b/resolve/main/m.safetensors`, folder: "loras" }],
  ])
    expect((await call(tool, args)).text).toContain("COMFYUI_OFFLINE is on");
  await call("workflow_run", { workflow_ref: "text-to-image", overrides: { steps: 1, width: 64, height: 64 } });
  expect([outside.requests, mock.files.output.list().length]).toEqual([[], 1]);
});

test("versions sort by their numbers, with a pre-release before its release", () => {
  const sorted = ["nightly", "0.9.0", "v0.10", "1.0.0-rc.2", "1.0.0-rc.10", "1.0.0", "1.0.1", "2025.01.05"];
  expect(sorted.toReversed().sort(compareVersions)).toEqual(sorted);
});
