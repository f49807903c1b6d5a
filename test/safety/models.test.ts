import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { sha256 } from "../../src/base/hash.ts";
import { checkRoom } from "../../src/features/models/download/place.ts";
import { HF, HF_PATH, published, safetensors, site } from "../provision/hub.ts";
import { writeFiles } from "../support/install.ts";
import { AGREES } from "../support/replies.ts";

const MODEL = safetensors();
const GGUF = Buffer.concat([Buffer.from("GGUF"), MODEL]);

async function apply(name, bytes, onDisk) {
  const s = await site({ [`${HF_PATH}/${name}`]: published(bytes) }, {}, { caller: AGREES });
  writeFiles(s.model("loras"), { [name]: onDisk });
  const entry = { url: `${HF}/${name}`, folder: "loras", size: bytes.length, sha256: sha256(bytes) };
  const reply = await s.call("apply_manifest", { manifest: JSON.stringify({ models: [entry] }) });
  return { ...s, reply, now: readFileSync(s.model("loras", name)) };
}

test.each([
  ["cut to 1,000 bytes", MODEL.subarray(0, 1000)],
  ["short of its last byte", MODEL.subarray(0, -1)],
  ["empty", ""],
  ["an error page", "<html>Log in</html>"],
])("a model that is %s is fetched again", async (_, remnant) => {
  const { reply, now, onDisk } = await apply("m.safetensors", MODEL, remnant);
  expect([reply.data.items[0].state, now.equals(MODEL), onDisk()]).toEqual(["installed", true, ["m.safetensors"]]);
});

test("a cut file whose format does not tell its length is fetched again", async () => {
  const s = await site({ [`${HF_PATH}/m.gguf`]: published(GGUF) });
  writeFiles(s.model("loras"), { "m.gguf": GGUF.subarray(0, 5000) });
  await s.call("download_model", { url: `${HF}/m.gguf`, folder: "loras" });
  expect(readFileSync(s.model("loras/m.gguf")).equals(GGUF)).toBe(true);
});

test.each([5000, 300_000])("another whole model of that name, of %d bytes, is kept and reported", async (size) => {
  const mine = safetensors(size, 7);
  const { reply, now } = await apply("m.safetensors", MODEL, mine);
  expect([reply.isError, reply.text, now.equals(mine)]).toEqual([true, expect.stringContaining("another file"), true]);
});

test("the right model is present without asking its host", async () => {
  const { reply, hub } = await apply("m.safetensors", MODEL, MODEL);
  expect([reply.data.state, hub.requests]).toEqual(["done", []]);
});

test("a download leaves 5 GB of the disk", () => {
  expect(() => checkRoom(2e9, 6.9e9, "m")).toThrow("5 GB stay spare");
  expect(() => checkRoom(2e9, 7e9, "m")).not.toThrow();
});
