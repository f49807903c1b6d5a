import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { sha256 } from "../../src/base/hash.ts";
import { isPrivateAddress } from "../../src/base/net/addresses.ts";
import { loadSettings } from "../../src/base/settings.ts";
import { placeOf } from "../../src/features/models/download/place.ts";
import { transfer } from "../../src/features/models/download/transfer.ts";
import { allowedLink } from "../../src/services/hubs/hosts.ts";
import { findRemote } from "../../src/services/hubs/remote.ts";
import { scratchEnv } from "../support/easel.ts";
import { HF, HF_PATH, host, published, safetensors, site } from "./hub.ts";

const bytes = safetensors(1000);
const ARGS = { url: `${HF}/m.safetensors`, folder: "loras" };

describe("addresses", () => {
  const inner = `0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 172.31.255.255 192.168.1.1 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00::1 ff02::1 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:7f00:1:: 2001:db8::1`;
  const outer =
    "1.1.1.1 100.128.0.1 172.15.255.255 172.32.0.1 192.169.0.1 2600:9000::1 ::ffff:8.8.8.8 64:ff9b::808:808";

  test("are classified", async () => {
    expect(inner.split(/\s+/).filter((address) => !isPrivateAddress(address))).toEqual([]);
    expect(outer.split(" ").filter(isPrivateAddress)).toEqual([]);
  });

  test("an IPv4 address keeps its class inside an IPv6 one", async () => {
    await fc.assert(fc.property(fc.ipV4(), (v4) => isPrivateAddress(`::ffff:${v4}`) === isPrivateAddress(v4)));
  });

  test("only whole host names are allowed", () => {
    const settings = loadSettings(scratchEnv());
    expect(allowedLink(" <www.HuggingFace.co/a/b> ", settings).href).toBe("https://www.huggingface.co/a/b");
    for (const link of [
      "https://huggingface.co.example/a",
      "https://nothuggingface.co/a",
      "https://huggingface.co@a.example/",
      "file:///a",
    ])
      expect(() => allowedLink(link, settings)).toThrow();
  });
});

describe("before any connection, in a dry run too", () => {
  test("a host that is not allowed is refused", async () => {
    const [s, stranger] = [await site(), await host({ "/m.safetensors": { bytes } })];
    for (const dry_run of [true, false]) {
      const reply = await s.call("download_model", { ...ARGS, url: `${stranger.url}/m.safetensors`, dry_run });
      expect(reply.text).toContain("COMFYUI_DOWNLOAD_ALLOW_HOSTS");
    }
    expect(stranger.requests).toEqual([]);
  });

  test.each([
    { url: `${HF}/m.ckpt` },
    { url: `${HF}/m.%50TH?download=true` },
    { url: `${HF}/m.bin`, filename: "m.safetensors" },
    { filename: "m.pt" },
    { url: "https://civitai.com/api/download/models/1?format=PickleTensor" },
  ])("a pickle is refused: %j", async (args) => {
    const s = await site();
    expect((await s.call("download_model", { ...ARGS, ...args, dry_run: true })).text).toContain("ALLOW_PICKLE");
    expect([...s.hub.requests, ...s.mock.requests.filter(({ path }) => path.includes("absent"))]).toEqual([]);
  });
});

test("a pickle is fetched once it is allowed, but code never", async () => {
  const file = { bytes: Buffer.from("PK\x03\x04 and the rest of a zip") };
  const s = await site(
    { [`${HF_PATH}/m.pth`]: file, [`${HF_PATH}/a.py`]: file },
    { COMFYUI_DOWNLOAD_ALLOW_PICKLE: "true" },
  );
  expect((await s.call("download_model", { ...ARGS, url: `${HF}/a.py` })).text).toContain("not a model file");
  expect((await s.call("download_model", { url: `${HF}/m.pth`, folder: "custom_nodes" })).text).toContain(
    "no model folder",
  );
  await s.call("download_model", { ...ARGS, url: `${HF}/m.pth` });
  expect(s.onDisk()).toEqual(["m.pth"]);
});

test("no folder or name leads out of a model folder", async () => {
  const piece = fc.constantFrom("..", ".", "/", "\\", "a", "loras", "C:", "m.safetensors", " ");
  const path = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(""));
  await fc.assert(
    fc.property(path, path, (rest, name) => {
      try {
        const place = placeOf({ folder: `loras${rest}`, name }, ["loras"]);
        return place.folder === "loras" && !/(^|\/)\.{0,2}(\/|$)|[\\:]/.test(place.name);
      } catch (error) {
        return error.name === "Refusal";
      }
    }),
    { numRuns: 500 },
  );
});

test("a host that asks for an hour's pause is left alone, before a download and during it", async () => {
  const path = `${HF_PATH}/m.safetensors`;
  const s = await site({ [path]: { bytes } });
  const remote = await findRemote(ARGS, s.context);
  s.hub.routes[path] = { status: 429, headers: { "retry-after": "3600" } };
  s.hub.requests.length = 0;
  await expect(transfer(remote, s.model("loras/m.safetensors"), s.context)).rejects.toThrow("Try again in");
  expect((await s.call("download_model", ARGS)).text).toContain("Try again in");
  expect(s.hub.requests).toHaveLength(2);
});

describe("redirects", () => {
  async function redirected(allow) {
    const cdn = await host({ "/blob": { bytes, headers: { etag: `"${"f".repeat(64)}"` } } });
    const routes = {
      [`${HF_PATH}/m.safetensors`]: { redirect: "/renamed" },
      "/renamed": { token: "hf_0123456789", redirect: `${cdn.url}/blob?signed`, headers: published(bytes).headers },
    };
    const s = await site(routes, {
      HF_TOKEN: "hf_0123456789",
      COMFYUI_DOWNLOAD_ALLOW_PRIVATE: allow(new URL(cdn.url).host),
    });
    return { s, cdn, reply: await s.call("download_model", ARGS) };
  }

  test("the token goes to its own host only, and the hash is the hub's", async () => {
    const { s, cdn, reply } = await redirected((own) => own);
    expect(reply.data.sha256).toBe(sha256(bytes));
    expect(readFileSync(s.model("loras/m.safetensors"))).toEqual(bytes);
    expect(cdn.requests.map(({ authorization }) => authorization)).toEqual([undefined, undefined]);
  });

  test.each([[""], ["127.0.0.1:1"]])("no hop goes to a private address that is not allowed (%j)", async (allowed) => {
    const { s, cdn, reply } = await redirected(() => allowed);
    expect(reply.text).toContain("COMFYUI_DOWNLOAD_ALLOW_PRIVATE");
    expect([cdn.requests, s.onDisk()]).toEqual([[], []]);
  });

  test("nor to a name that resolves to one, nor round in a circle", async () => {
    const inner = await host();
    const path = `${HF_PATH}/m.safetensors`;
    const s = await site({ [path]: { redirect: inner.url.replace("127.0.0.1", "localhost") } });
    expect((await s.call("download_model", ARGS)).text).toContain("private address");
    expect(inner.requests).toEqual([]);
    s.hub.routes[path].redirect = path;
    expect((await s.call("download_model", ARGS)).text).toContain("redirects more than");
  });

  test("a host that the user has added may be private, and gets no token", async () => {
    const own = await host({ "/m.safetensors": { bytes } });
    const s = await site({}, { HF_TOKEN: "hf_0123456789", COMFYUI_DOWNLOAD_ALLOW_HOSTS: own.url });
    await s.call("download_model", { ...ARGS, url: `${own.url}/m.safetensors` });
    expect(s.onDisk()).toEqual(["m.safetensors"]);
    expect(own.requests.filter(({ authorization }) => authorization)).toEqual([]);
  });
});
