import { expect, test } from "bun:test";
import { Unreachable } from "../../src/base/net/errors.ts";
import { loadSettings } from "../../src/base/settings.ts";
import { Registry } from "../../src/services/hubs/registry.ts";
import { scratchEnv } from "../support/easel.ts";
import { mockRegistry } from "../support/registry.ts";

const MANY = Array.from({ length: 230 }, (_, index) => `Node${index}`);
const PACKS = [
  {
    id: "Blur-Pack",
    description: "soft & hard blurs",
    versions: [
      { version: "1.9.0", classes: ["Blur / Soft (x)"] },
      { version: "1.10.0", classes: MANY },
      { version: "1.11.0", deprecated: true },
      { version: "1.12.0", status: "Pending" },
      { version: "2.0.0", status: "Flagged" },
    ],
  },
  { id: "bad", status: "Banned", versions: [{ version: "1.0.0" }] },
];

const clientOf = (url) => new Registry(loadSettings(scratchEnv("", { COMFYUI_REGISTRY_URL: url })));

test("names and queries reach the Registry as text", async () => {
  const { url, requests } = mockRegistry(PACKS);
  const registry = clientOf(url);
  expect((await registry.search("soft & hard")).packs.map(({ id }) => id)).toEqual(["Blur-Pack"]);
  expect((await registry.packOfClass("Blur / Soft (x)")).id).toBe("Blur-Pack");
  expect(await registry.packOfClass("Absent")).toBeUndefined();
  expect(await registry.pack("search")).toBeUndefined();
  requests.length = 0;
  expect(await registry.pack("..")).toBeUndefined();
  expect(requests).toEqual([]);
});

test("classes are read across pages", async () => {
  const classes = await clientOf(mockRegistry(PACKS).url).classes("Blur-Pack", "1.10.0");
  expect(classes.map((each) => each.comfy_node_name)).toEqual(MANY);
});

test("the latest release is the newest that passed the scan, and choosing it counts no install", async () => {
  const { url, requests } = mockRegistry(PACKS);
  const { pack, release } = await clientOf(url).release("blur-pack");
  expect([pack.id, release.version]).toEqual(["Blur-Pack", "1.10.0"]);
  expect(requests.filter((path) => path.endsWith("/install"))).toEqual([]);
});

test.each([
  ["Blur-Pack", "2.0.0", /flagged.*1\.12\.0, 1\.11\.0/],
  ["Blur-Pack", "3.0.0", /no released version "3.0.0"/],
  ["bad", undefined, /banned/],
  ["absent", undefined, /no pack "absent"/],
])("%s %s is refused", async (id, version, reason) => {
  await expect(clientOf(mockRegistry(PACKS).url).release(id, version)).rejects.toThrow(reason);
});

test("a Registry that is down is unreachable, not empty", async () => {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  const registry = clientOf(`http://127.0.0.1:${server.port}`);
  await server.stop(true);
  await expect(registry.pack("any")).rejects.toBeInstanceOf(Unreachable);
});
