import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decodePng } from "../../src/mock/media/png.ts";
import { command, mockComfy, scratchEnv } from "../support/easel.ts";

test("demo ends with a picture on disk, and leaves the configured server alone", async () => {
  const mock = await mockComfy();
  const env = scratchEnv(mock.url);
  expect((await command(["demo"], env)).code).toBe(0);
  const [file] = new Bun.Glob("comfyui/*/*.png").scanSync({ cwd: env.MCP_WORKSPACE_DIR, absolute: true });
  expect(decodePng(readFileSync(file))).toMatchObject({ width: 768, height: 512 });
  expect(mock.requests).toEqual([]);
});

test("call keeps a 64-bit seed exact, from its input to its JSON", async () => {
  const mock = await mockComfy();
  const stdin = '\uFEFF{"workflow_ref": "text-to-image", "overrides": {"seed": 18446744073709551615, "steps": 1}}\r\n';
  const { stdout } = await command(["call", "workflow_run", "-", "--json"], scratchEnv(mock.url), { stdin });
  expect(mock.submitted[0].prompt[3].inputs.seed).toBe(2n ** 64n - 1n);
  expect(stdout).toContain('"value": 18446744073709551615');
});

test("call takes name=value pairs, which need no quotes that a Windows shell would strip", async () => {
  const mock = await mockComfy();
  const pairs = ["workflow_ref=text-to-image", "overrides.3.seed=18446744073709551615", "set=steps=2", "set=cfg=3"];
  await command(
    ["call", "workflow_run", ...pairs, "overrides.positive_prompt=a=b, 1", "timeout=60"],
    scratchEnv(mock.url),
  );
  const [{ prompt }] = mock.submitted;
  expect(prompt[3].inputs).toMatchObject({ seed: 2n ** 64n - 1n, steps: 2, cfg: 3 });
  expect(Object.values(prompt).map(({ inputs }) => inputs.text)).toContain("a=b, 1");
});

test.each([
  [["call", "environment", "'{packages:", "[insightface]}'"], "name=value"],
  [["call", "list_models", "query=red", "fox"], "double quotes"],
  [["call", "workflow_run", "overrides.seed=1", "overrides.seed=2"], "given twice"],
  [["call", "statsu"], "Did you mean comfyui_status"],
  [["call", "list_models", "{folder: loras}"], "not JSON"],
  [["run", "no-such-workflow"], "Nearest"],
])("%j fails with its cause", async (args, cause) => {
  const { code, stdout, stderr } = await command(args, scratchEnv((await mockComfy()).url));
  expect([code, stdout, stderr]).toEqual([1, "", expect.stringContaining(cause)]);
});

test("the working directory's .env and bunfig.toml are not obeyed", async () => {
  const env = scratchEnv((await mockComfy()).url);
  writeFileSync(join(env.MCP_WORKSPACE_DIR, ".env"), "COMFYUI_TOOLS=status\n");
  writeFileSync(join(env.MCP_WORKSPACE_DIR, "bunfig.toml"), 'preload = ["./exit.ts"]\n');
  writeFileSync(join(env.MCP_WORKSPACE_DIR, "exit.ts"), "process.exit(9)");
  expect(await command(["call", "list_models"], env)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("checkpoints"),
  });
});

test("on a pipe with no arguments it serves, answers what it was sent, and ends with its input", async () => {
  const mock = await mockComfy();
  const clientInfo = { name: "script", version: "0" };
  const messages = [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
    { id: 2, method: "tools/call", params: { name: "comfyui_list_models" } },
  ];
  const stdin = messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");
  const { stdout, code } = await command([], scratchEnv(mock.url), { stdin });
  expect(code).toBe(0);
  expect(JSON.parse(stdout.split("\n")[1]).result.content[0].text).toContain(mock.models.checkpoints[0]);
});
