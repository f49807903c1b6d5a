import { describe, expect, test } from "bun:test";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { applyChange, planChange } from "../../src/features/clients/change.ts";
import { CLIENTS } from "../../src/features/clients/table.ts";
import { testUnlessWindows, testUnlessWine } from "../support/needs.ts";
import { scratch } from "../support/scratch.ts";

const LAUNCH = { command: "/bin/comfy-easel", args: ["serve"], env: {} };

function config(content) {
  const file = join(scratch(), "config");
  if (content !== undefined) writeFileSync(file, content);
  return file;
}

const edit = async (file, { id = "cursor", remove = false } = {}) =>
  applyChange(await planChange(CLIENTS[id], file, LAUNCH, remove), scratch());

describe("on disk", () => {
  testUnlessWindows("modes")("a link and its target's mode survive, and the backup is private", async () => {
    const [target, link] = [config('{"key": "secret"}'), config()];
    chmodSync(target, 0o640);
    symlinkSync(target, link);
    const backup = await edit(link);
    expect([lstatSync(link).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o640]);
    expect(JSON.parse(readFileSync(target, "utf8")).mcpServers.comfyui.command).toBe(LAUNCH.command);
    expect([readFileSync(backup, "utf8"), statSync(backup).mode & 0o777]).toEqual(['{"key": "secret"}', 0o600]);
  });

  testUnlessWine("symlinks")("a link to a file that does not exist yet is written through", async () => {
    const [target, link] = [config(), config()];
    symlinkSync(target, link);
    await edit(link);
    expect([lstatSync(link).isSymbolicLink(), existsSync(target)]).toEqual([true, true]);
  });
});

test.each([
  ["readOnly", Buffer.from("{}"), 0o444],
  ["encoding", Buffer.from('{"a": "caf\xe9"}', "latin1"), 0o644],
])("a file is left alone for %s", async (obstacle, bytes, mode) => {
  const file = config(bytes);
  chmodSync(file, mode);
  await expect(edit(file)).rejects.toMatchObject({ obstacle });
  expect(readFileSync(file)).toEqual(bytes);
});

test("a folder where the file should be is an obstacle, not a crash", async () => {
  const file = config();
  mkdirSync(file);
  await expect(edit(file)).rejects.toMatchObject({ obstacle: "system" });
});

test("what a running client wrote after the plan is not overwritten", async () => {
  const file = config("{}");
  const change = await planChange(CLIENTS.cursor, file, LAUNCH, false);
  writeFileSync(file, '{"new": 1}');
  await expect(applyChange(change, scratch())).rejects.toMatchObject({ obstacle: "changed" });
  expect(readFileSync(file, "utf8")).toBe('{"new": 1}');
});

test("a file of our own goes with its entry", async () => {
  const file = config();
  await edit(file, { id: "continue" });
  await edit(file, { id: "continue", remove: true });
  expect(existsSync(file)).toBe(false);
});
