import { expect, test } from "bun:test";
import { lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { loadSettings } from "../../src/base/settings.ts";
import { storeSettings } from "../../src/base/settings-store.ts";
import { testUnlessWindows } from "../support/needs.ts";
import { scratch } from "../support/scratch.ts";

function store(text) {
  const folder = scratch();
  const file = join(folder, "settings.env");
  if (text !== undefined) writeFileSync(file, text);
  return { file, text: () => readFileSync(file, "utf8"), load: () => loadSettings({ COMFYUI_CONFIG_DIR: folder }) };
}

test("only the named lines change", async () => {
  const { file, text } = store(
    '\uFEFFMOCK=true\r\n# mine\r\nexport COMFYUI_USER = "a #b"  # who\r\nHF_TOKEN=x # old\r\n\r\nOTHER=1',
  );
  await storeSettings(file, { MOCK: undefined, COMFYUI_USER: "ann", HF_TOKEN: "", COMFYUI_ROOT: "C:\\new" });
  expect(text()).toBe(
    "\uFEFF# mine\r\nexport COMFYUI_USER=ann  # who\r\n# old\r\n\r\nOTHER=1\r\nCOMFYUI_ROOT=C:\\new\r\n",
  );
});

test("a setting given twice cannot keep its old value", async () => {
  const { file, load } = store("HF_TOKEN=a\nHF_TOKEN=b\n");
  await storeSettings(file, { HF_TOKEN: "c" });
  expect(load().HF_TOKEN).toBe("c");
});

testUnlessWindows("modes")("the file is private, and a link to it stays a link", async () => {
  const { file, load } = store();
  const target = store("").file;
  symlinkSync(target, file);
  await storeSettings(file, { HF_TOKEN: "a" });
  expect([lstatSync(file).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o600]);
  expect(load().HF_TOKEN).toBe("a");
});

test("a value comes back as it was stored", async () => {
  const { file, load } = store('COMFYUI_PASSWORD=old # it\'s "mine"\n');
  const value = fc.string({ unit: fc.constantFrom(..."\"'#\\ \t$&=nя😀"), minLength: 1 });
  const oneLine = value.filter((text) => !(/"\s+#/.test(text) && /'\s+#/.test(text)));
  await fc.assert(
    fc.asyncProperty(oneLine, async (password) => {
      await storeSettings(file, { COMFYUI_PASSWORD: password });
      expect(load().COMFYUI_PASSWORD).toBe(password);
    }),
  );
});

test.each([
  ["a line break", "# mine\n", "a\nCOMFYUI_ALLOW_INSTALL=true", /one line/],
  ["a file that is not UTF-8", Buffer.from("# caf\xe9\n", "latin1"), "a", /not valid UTF-8/],
])("%s is refused, and the file is untouched", async (_name, before, value, reason) => {
  const { file } = store(before);
  await expect(storeSettings(file, { COMFYUI_PASSWORD: value })).rejects.toThrow(reason);
  expect(readFileSync(file)).toEqual(Buffer.from(before));
});

test("writers at the same moment lose nothing", async () => {
  const { file, load } = store();
  await Promise.all([storeSettings(file, { HF_TOKEN: "a" }), storeSettings(file, { CIVITAI_TOKEN: "b" })]);
  expect(load().secrets).toEqual(["a", "b"]);
});
