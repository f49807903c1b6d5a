import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadSettings } from "../../src/base/settings.ts";
import { scratch } from "../support/scratch.ts";

function stored(content, env = {}) {
  const folder = scratch();
  writeFileSync(join(folder, "settings.env"), content);
  return loadSettings({ COMFYUI_CONFIG_DIR: folder, ...env });
}

test.each([
  ["gpu-box:8188", "http://gpu-box:8188"],
  [" http://gpu-box:8188/ ", "http://gpu-box:8188"],
  ["https://example.test/comfy/#5f0c", "https://example.test/comfy"],
  ["HTTP://[::1]:8188", "http://[::1]:8188"],
])("the address %j is %s", (typed, address) => {
  expect(stored("", { COMFYUI_SERVER_URL: typed }).COMFYUI_SERVER_URL).toBe(address);
});

test("a file from Notepad reads as a clean one", () => {
  const settings = stored('\uFEFFCOMFYUI_USER = анна\r\n\r\n# note\r\nCOMFYUI_PASSWORD="a#b \\n c" # why\r\n');
  expect([settings.COMFYUI_USER, settings.COMFYUI_PASSWORD, settings.problems]).toEqual(["анна", "a#b \\n c", []]);
});

test("old Mac line ends lose no setting", () => {
  expect(stored("# note\rCOMFYUI_USER=a\r").COMFYUI_USER).toBe("a");
});

test("the environment wins, unless its value is blank", () => {
  const settings = stored("COMFYUI_USER=a\nCOMFYUI_PASSWORD=b", { COMFYUI_USER: "c", COMFYUI_PASSWORD: "" });
  expect([settings.COMFYUI_USER, settings.COMFYUI_PASSWORD]).toEqual(["c", "b"]);
});

test("a bad value is never replaced by the default, and is not repeated", () => {
  const settings = stored("COMFYUI_SERVER_URL=http://me:hunter2@host\nMOCK=maybe");
  expect(() => settings.COMFYUI_SERVER_URL).toThrow("COMFYUI_PASSWORD");
  expect(() => settings.MOCK).toThrow("true or false");
  expect(settings.problems.join()).not.toContain("hunter2");
});

test("a file that cannot be understood does not send work to the default server", () => {
  const settings = stored(Buffer.from("# café\nCOMFYUI_SERVER_URL=gpu-box:8188", "latin1"));
  expect(() => settings.COMFYUI_SERVER_URL).toThrow(/utf-8/i);
});
