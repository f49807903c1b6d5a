import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { sha256 } from "../../src/base/hash.ts";
import { progressOf } from "../../src/features/models/download/meter.ts";
import { transfer } from "../../src/features/models/download/transfer.ts";
import { findRemote } from "../../src/services/hubs/remote.ts";
import { tasksUnderWay } from "../../src/services/work/records.ts";
import { binary, easel } from "../support/easel.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { comfyRoot, HF, HF_PATH, published, safetensors, site } from "./hub.ts";

const bytes = safetensors();
const PATH = `${HF_PATH}/m.safetensors`;
const ARGS = { url: `${HF}/m.safetensors`, folder: "loras" };
const partSize = (s) => {
  const part = s.onDisk().find((name) => name.endsWith(".part"));
  return part && statSync(s.model("loras", part)).size;
};

describe("a download", () => {
  test("lands where the server reads, verified, and is then found present", async () => {
    const s = await site({ [PATH]: published(bytes) });
    const reply = await s.call("download_model", { ...ARGS, folder: "models/lora/style", filename: "mine" });
    expect(reply.text).toContain("SHA-256 verified");
    expect(readFileSync(s.model("loras/style/mine.safetensors"))).toEqual(bytes);
    expect(s.onDisk()).toEqual(["mine.safetensors"]);
    const again = await s.call("download_model", { ...ARGS, filename: "style\\mine.safetensors" });
    expect(again.data.state).toBe("present");
    expect(s.hub.transfers()).toHaveLength(1);
  });

  test("a dry run tells size, hash and place, and writes nothing", async () => {
    const s = await site({ [PATH]: published(bytes) });
    const { data, text } = await s.call("download_model", { ...ARGS, dry_run: true });
    expect(data).toMatchObject({ size: bytes.length, sha256: sha256(bytes), by: "disk" });
    expect(text).toContain(s.model("loras", "m.safetensors"));
    expect(existsSync(s.model("loras"))).toBe(false);
    expect(s.hub.transfers()).toEqual([]);
  });

  test("never replaces, or passes off, another file of the same name and size", async () => {
    const s = await site({ [PATH]: published(bytes) });
    const own = safetensors(200_000, 7);
    mkdirSync(s.model("loras"));
    writeFileSync(s.model("loras/m.safetensors"), own);
    const reply = await s.call("download_model", ARGS);
    expect([reply.isError, reply.text]).toEqual([true, expect.stringContaining("another file")]);
    expect(readFileSync(s.model("loras/m.safetensors"))).toEqual(own);
  });

  test("goes to the server's folder where that is not the install's", async () => {
    const install = comfyRoot();
    const s = await site({ [PATH]: published(bytes) }, { COMFYUI_ROOT: install });
    await s.call("download_model", ARGS);
    expect(s.onDisk()).toEqual(["m.safetensors"]);
    expect(existsSync(join(install, "models/loras"))).toBe(false);
  });

  test("fetches nothing into a folder that the server does not read", async () => {
    const s = await site({ [PATH]: published(bytes) }, { COMFYUI_MODELS_DIR: scratch() });
    const reply = await s.call("download_model", ARGS);
    expect([reply.isError, reply.text]).toEqual([true, expect.stringContaining("does not read")]);
    expect(s.hub.transfers()).toEqual([]);
  });

  test("with no way to the server's disk, says what to put where", async () => {
    const s = await site({ [PATH]: published(bytes) }, { COMFYUI_ROOT: "" });
    const reply = await s.call("download_model", ARGS);
    expect([reply.isError, reply.text]).toEqual([true, expect.stringContaining('"models/loras/m.safetensors"')]);
  });

  test.each([
    ["a login page", { html: "<!DOCTYPE html><title>Sign in</title>" }, /web page.*HF_TOKEN/],
    ["an error as JSON", { json: { error: "Unauthorized, please log in" } }, /HF_TOKEN/],
    ["a gated file", { bytes, token: "hf_someone_else" }, /401.*HF_TOKEN/],
    ["a pickle in disguise", { bytes: Buffer.from("PK\x03\x04 and so on and so on") }, /not a safetensors/],
    ["other bytes than published", { ...published(bytes), bytes: safetensors(200_000, 3) }, /deleted.*SHA-256/],
    ["a file that was cut before it was published", { bytes: bytes.subarray(0, 9000) }, /header describes/],
    ["a file larger than the disk", { bytes, claims: 9e15 }, /will not fit/],
  ])("%s fails and leaves no file", async (_, route, message) => {
    const s = await site({ [PATH]: route });
    const reply = await s.call("download_model", ARGS);
    expect([reply.isError, reply.text]).toEqual([true, expect.stringMatching(message)]);
    expect(s.onDisk()).toEqual([]);
  });

  test("the ceiling and a wrong expected hash refuse before the transfer", async () => {
    const s = await site({ [PATH]: published(bytes) }, { COMFYUI_DOWNLOAD_MAX_GB: "0.0001" });
    expect((await s.call("download_model", { ...ARGS, dry_run: true })).text).toContain("COMFYUI_DOWNLOAD_MAX_GB");
    expect((await s.call("download_model", { ...ARGS, sha256: "a".repeat(64) })).text).toContain("was expected");
    expect(s.hub.transfers()).toEqual([]);
  });
});

describe("a broken download", () => {
  // A stream that breaks drops what has not been read from it, so an exact cut has to wait.
  const cutOnceWritten = (s, size) => until(() => partSize(s) === size).then(s.hub.hangUp);

  test("resumes by range, or starts again where the host has no ranges", async () => {
    for (const noRange of [false, true]) {
      const s = await site({ [PATH]: published(bytes, { holdAt: [100_000], noRange }) });
      await Promise.all([s.call("download_model", ARGS), cutOnceWritten(s, 100_000)]);
      expect(readFileSync(s.model("loras/m.safetensors"))).toEqual(bytes);
      expect(s.hub.transfers().map(({ range }) => range)).toEqual([undefined, "bytes=100000-"]);
    }
  });

  test("a part that the host will not continue is not called resumed", async () => {
    const s = await site({ [PATH]: published(bytes, { holdAt: [100_000], noRange: true }) });
    const { id } = (await s.call("download_model", { ...ARGS, timeout: 0 })).data;
    await until(() => partSize(s) === 100_000);
    await s.call("download_model", { id, cancel: true });
    expect((await s.call("download_model", ARGS)).data).toMatchObject({ state: "installed", resumedAt: 0 });
    expect(readFileSync(s.model("loras/m.safetensors"))).toEqual(bytes);
  });

  test("gives the same bytes wherever it is cut", async () => {
    const s = await site();
    const offsets = fc.uniqueArray(fc.integer({ min: 1, max: bytes.length - 1 }), { maxLength: 4 });
    const property = fc.asyncProperty(offsets, async (cuts) => {
      s.hub.routes[PATH] = published(bytes, { cutAt: cuts.sort((a, b) => a - b) });
      const target = join(scratch(), "m.safetensors");
      await transfer(await findRemote(ARGS, s.context), target, s.context, { stallMs: 30_000, retryMs: [0, 0, 0, 0] });
      expect(readFileSync(target).equals(bytes)).toBe(true);
    });
    await fc.assert(property, { numRuns: 15 });
  });

  test("a stalled connection is dropped and resumed; a dead host leaves the part and no model", async () => {
    const s = await site({ [PATH]: published(bytes, { holdAt: [50_000] }) });
    const remote = await findRemote(ARGS, s.context);
    await transfer(remote, s.model("a/m.safetensors"), s.context, { stallMs: 300, retryMs: [0, 0, 0, 0] });
    expect(readFileSync(s.model("a/m.safetensors"))).toEqual(bytes);

    s.hub.routes[PATH].holdAt = [70_000];
    const failing = transfer(remote, s.model("loras/m.safetensors"), s.context, { stallMs: 30_000, retryMs: [] });
    void cutOnceWritten(s, 70_000);
    await expect(failing).rejects.toThrow(/broke off at 70 kB.*resume/);
    expect([partSize(s), existsSync(s.model("loras/m.safetensors"))]).toEqual([70_000, false]);
  });

  test("can be followed and cancelled from another process, and a changed file starts afresh", async () => {
    const s = await site({ [PATH]: { bytes, holdAt: [80_000], headers: { etag: '"1"' } } });
    const { id, state } = (await s.call("download_model", { ...ARGS, timeout: 0 })).data;
    expect(state).toBe("running");
    const other = await easel(s.mock.url, s.env);
    await until(async () => (await other.call("download_model", { id, timeout: 0 })).text.includes("80 kB of 200 kB"));
    expect(existsSync(s.model("loras/m.safetensors"))).toBe(false);
    expect((await other.call("download_model", { id, cancel: true })).data.state).toBe("cancelled");
    expect(partSize(s)).toBe(80_000);

    const changed = safetensors(200_000, 5);
    s.hub.routes[PATH] = { bytes: changed, headers: { etag: '"2"' } };
    await other.call("download_model", ARGS);
    expect(readFileSync(s.model("loras/m.safetensors"))).toEqual(changed);
    expect(s.onDisk()).toEqual(["m.safetensors"]);
  });

  test("resumes after its worker is killed", async () => {
    const s = await site({ [PATH]: published(bytes, { holdAt: [120_000] }) });
    const child = Bun.spawn([binary(), "call", "download_model", JSON.stringify(ARGS)], { env: s.env });
    await until(() => partSize(s) === 120_000 || child.exitCode !== null);
    const [{ pid }] = await tasksUnderWay(s.context.state);
    process.kill(pid, "SIGKILL");
    expect(await child.exited).toBe(1);
    expect((await s.call("download_model", ARGS)).text).toContain("SHA-256 verified, resumed at 120 kB");
    expect(s.hub.transfers().at(-1).range).toBe("bytes=120000-");
    expect(readFileSync(s.model("loras/m.safetensors"))).toEqual(bytes);
  });

  test("progress gives speed and time left, and calls a stall a stall", () => {
    expect(progressOf("m", 1e9, 4e9, 1e8)).toEqual({ message: "m: 1 GB of 4 GB, 100 MB/s, 30 s left", fraction: 0.25 });
    expect(progressOf("m", 1e9, 4e9, 0).message).toBe("m: 1 GB of 4 GB, stalled");
  });
});
