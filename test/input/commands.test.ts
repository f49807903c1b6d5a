// Commands as people use them.

import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadSettings } from "../../src/base/settings.ts";
import { binary, command, scratchEnv } from "../support/easel.ts";

test("another server's .env is translated, and what has no meaning here is listed", async () => {
  const env = scratchEnv();
  const stdin =
    "COMFYUI_HOST=127.0.0.1\nCOMFYUI_PORT=8199\nCOMFYUI_STOP_GRACE=20\nCOMFYUI_LANG=en\nCOMFYUI_DOWNLOAD_MAX_GB=0\n";
  const { code, stdout, stderr } = await command(["configure", "--stdin"], env, {
    stdin: Buffer.from(`\uFEFF${stdin}`, "utf16le"),
  });
  expect([code, stdout + stderr]).toEqual([0, expect.stringContaining("no such settings: COMFYUI_STOP_GRACE")]);
  const stored = loadSettings(env);
  expect([stored.COMFYUI_SERVER_URL, stored.COMFYUI_DOWNLOAD_MAX_GB]).toEqual(["http://127.0.0.1:8199", undefined]);
});

test("a reader that leaves early is no crash", async () => {
  for (const args of [["configure-clients"], ["call", "list_packs", '{"action":"list"}']]) {
    const env = scratchEnv();
    await Bun.$`${binary()} ${args} 2> ${join(env.HOME, "errors")} | true`.env(env).cwd(env.HOME);
    expect(readFileSync(join(env.HOME, "errors"), "utf8")).not.toMatch(/EPIPE|bug/);
  }
});

test("a named server's setting is not dropped, but sent to --server", async () => {
  const env = scratchEnv();
  const { code, stderr } = await command(["configure", "--stdin"], env, {
    stdin: "COMFYUI_LANG=en\nCOMFY_API_KEY__BIG_GPU=k",
  });
  expect([code, stderr, loadSettings(env).COMFYUI_LANG]).toEqual([
    1,
    expect.stringContaining("--server big-gpu"),
    undefined,
  ]);
});
