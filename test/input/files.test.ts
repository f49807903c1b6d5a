// Files as people save them.
import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadSettings } from "../../src/base/settings.ts";
import { storeSettings } from "../../src/base/settings-store.ts";
import { colourImage, saved, setup } from "../runs/setup.ts";
import { scratch } from "../support/scratch.ts";

const TEXT = JSON.stringify({ 1: colourImage(5), 2: saved("1", "café crème") }, null, 2);
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");

test.each([
  ["UTF-16", utf16(TEXT)],
  ["big-endian UTF-16", utf16(TEXT).swap16()],
  ["a fence", `\`\`\`json\n${TEXT}\n\`\`\`\n`],
  ["a fence with words around it", `Here it is:\r\n\r\n\`\`\`\r\n${TEXT}\r\n\`\`\`\r\nEnjoy!`],
])("a workflow in %s is run and edited", async (_, content) => {
  const { call, put, sent } = await setup();
  const workflow_ref = put("graph.json", content);
  await call("workflow_run", { workflow_ref });
  await call("edit_workflow", { workflow_ref, operations: [{ op: "set", node: "1", values: { width: 48 } }] });
  await call("workflow_run", { workflow_ref });
  expect(sent(2)).toMatchObject([{ filename_prefix: "café crème" }, { filename_prefix: "café crème" }]);
  expect(sent(1)).toMatchObject([{ width: 32 }, { width: 48 }]);
  if (typeof content === "string") expect(readFileSync(workflow_ref, "utf8")).toEndWith(content.split("}").at(-1));
});

test.each([
  [Buffer.from(TEXT, "latin1"), "not valid UTF-8"],
  [`\`\`\`\n${TEXT}\n\`\`\`\nor\n\`\`\`\n${TEXT}\n\`\`\``, "not valid JSON"],
  ["<!DOCTYPE html><title>GitHub</title>", "a web page"],
  [TEXT.replace('"café crème"', `${"[".repeat(100_000)}${"]".repeat(100_000)}`), "nested too deeply"],
])("one that cannot be read says why, and nothing runs: %#", async (content, cause) => {
  const { call, put, mock } = await setup();
  const { text, isError } = await call("workflow_run", { workflow_ref: put("graph.json", content) });
  expect([isError, text, mock.submitted]).toEqual([true, expect.stringContaining(cause), []]);
});

test("a manifest in UTF-16 is read", async () => {
  const { call, put } = await setup();
  const path = put(
    "manifest.yaml",
    utf16("models:\n  - url: https://elsewhere.example/é.safetensors\n    folder: loras\n"),
  );
  expect((await call("apply_manifest", { manifest: path, dry_run: true })).text).toContain("é.safetensors");
});

test("settings.env in UTF-16 is read, and keeps its values when one is stored", async () => {
  const env = { COMFYUI_CONFIG_DIR: scratch() };
  const file = join(env.COMFYUI_CONFIG_DIR, "settings.env");
  writeFileSync(file, utf16("COMFYUI_USER_ID=Анна\r\n"));
  await storeSettings(file, { COMFYUI_LANG: "ru" });
  expect(loadSettings(env)).toMatchObject({ COMFYUI_USER_ID: "Анна", COMFYUI_LANG: "ru", problems: [] });
  writeFileSync(file, Buffer.from("COMFYUI_USER_ID=René", "latin1"));
  expect(loadSettings(env).problems).toEqual([expect.stringContaining("not valid UTF-8")]);
});
