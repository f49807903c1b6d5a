import { expect, test } from "bun:test";
import { loadSettings } from "../../src/base/settings.ts";
import { serverFrom } from "../../src/services/comfy/server.ts";
import { scratchEnv } from "../support/easel.ts";

const at = (url, env = {}) => serverFrom(loadSettings(scratchEnv(url, env)));

test("each spelling of one address gives one key, which holds no secret", () => {
  const spellings = ["localhost:8188", "http://127.0.0.1:8188/", "http://[::1]:8188/#tab", "LOCALHOST:8188"];
  const keys = spellings.map((url) => at(url, { COMFY_API_KEY: "key-12345" }).key);
  expect(new Set(keys)).toEqual(new Set(["http://localhost:8188"]));
});

test("another port, prefix or host is another server", () => {
  const urls = ["localhost:8188", "localhost:8189", "localhost:8188/gpu", "127.0.0.10:8188", "127.0.0.1.example:8188"];
  expect(new Set(urls.map((url) => at(url).key)).size).toBe(urls.length);
});

test("the dialect follows the address unless it is set", () => {
  const cloud = "https://cloud.comfy.org";
  const servers = [at(cloud), at("gpu:8188"), at(cloud, { COMFYUI_CLOUD: "no" }), at("gpu", { COMFYUI_CLOUD: "yes" })];
  expect(servers.map(({ dialect }) => dialect)).toEqual(["cloud", "comfyui", "comfyui", "cloud"]);
});
