// A release as its publisher spelt and saved it, installed under the user's settings for Manager.
import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readManagerRules } from "../../src/features/install/python/manager-rules.ts";
import { readRequirements } from "../../src/features/install/python/requirements.ts";
import { describeInstallers, localInstall, published } from "../support/install.ts";
import { scratch } from "../support/scratch.ts";

test.each([
  ["UTF-16, as PowerShell 5 writes it", Buffer.from("\uFEFFnumpy\r\nscipy\r\n", "utf16le")],
  ["UTF-16, big-endian", Buffer.from("\uFEFFnumpy\nscipy", "utf16le").swap16()],
  ["a comment in GBK", Buffer.from("# \xD2\xC0\xC0\xB5\nnumpy # \xD6\xD0\nscipy", "latin1")],
])("requirements in %s", async (_, bytes) => {
  const folder = scratch();
  writeFileSync(join(folder, "requirements.txt"), bytes);
  expect(await readRequirements(folder, "kit")).toEqual({ wanted: ["numpy", "scipy"], leftOut: [] });
});

test.each(["__manager", "default/ComfyUI-Manager"])("Manager's overrides and blacklist in user/%s", async (name) => {
  const root = scratch();
  const settings = join(root, "user", name);
  mkdirSync(settings, { recursive: true });
  const overrides = { "opencv-python": "opencv-python-headless", "numpy<1.24>=1.18": "numpy", sam: "git+https://a/b" };
  writeFileSync(join(settings, "pip_overrides.json"), `\uFEFF${JSON.stringify(overrides)}`);
  writeFileSync(join(settings, "pip_blacklist.list"), "Onnx_Runtime\r\n");
  writeFileSync(join(root, "requirements.txt"), "opencv-python # cv2\nnumpy<1.24>=1.18\nonnx-runtime>=1\nsam\ntimm");
  expect(await readRequirements(root, "kit", await readManagerRules(root))).toEqual({
    wanted: ["opencv-python-headless", "numpy", "timm"],
    leftOut: ["git+https://a/b"],
  });
  writeFileSync(join(settings, "pip_overrides.json"), "{");
  await expect(readManagerRules(root)).rejects.toThrow("pip_overrides.json");
});

describeInstallers("an id with capitals", () => {
  test("names the folder, updates with the user's edits kept, and is enabled under its own spelling", async () => {
    const packs = [published("ComfyUI-Kit", { "1.0.0": { "a.txt": "a" }, "2.0.0": { "a.txt": "a" }, "3.0.0": {} })];
    packs[0].versions[2].status = "Flagged";
    const { call, nodes, plans } = await localInstall({ packs });
    const manage = (action, more) => call("manage_extension", { action, id: "comfyui-kit", ...more });
    await manage("install", { version: "1.0.0" });
    expect(readdirSync(nodes)).toEqual(["ComfyUI-Kit"]);

    const read = (name) => readFileSync(join(nodes, "ComfyUI-Kit", name), "utf8");
    writeFileSync(join(nodes, "ComfyUI-Kit", "a.txt"), "mine");
    await manage("update");
    expect([read("__init__.py"), read("a.txt")]).toEqual(["# 2.0.0\n", "mine"]);
    expect(plans.at(-1)).toContain('"3.0.0" is passed over');
    expect((await manage("update")).text).toContain('"3.0.0" is passed over');

    mkdirSync(join(nodes, ".disabled"));
    renameSync(join(nodes, "ComfyUI-Kit"), join(nodes, ".disabled", "comfyui-kit@2_0_0"));
    await manage("enable");
    expect(readdirSync(nodes).sort()).toEqual([".disabled", "ComfyUI-Kit"]);
  });
});
