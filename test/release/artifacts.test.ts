import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { getMcpConfigForManifest, unpackExtension, validateManifest } from "@anthropic-ai/mcpb";
import { bundle } from "../../scripts/release/bundle.ts";
import { TARGETS } from "../../scripts/release/targets.ts";
import { sha256 } from "../../src/base/hash.ts";
import { command, connect, mockComfy, scratchEnv } from "../support/easel.ts";
import { scratch } from "../support/scratch.ts";

const ROOT = join(import.meta.dir, "../..");
const [HERE] = Object.entries(TARGETS).find(
  ([, { platform, arch }]) => platform === process.platform && arch === process.arch,
);
const release = (...args) =>
  command(args, process.env, { program: [process.execPath, "scripts/release.ts"], cwd: ROOT });

/** As Claude Desktop installs it, with its own library. */
async function unpack(mcpbPath) {
  const extensionPath = scratch();
  expect(await unpackExtension({ mcpbPath, outputDir: extensionPath, silent: true })).toBe(true);
  expect(validateManifest(extensionPath)).toBe(true);
  return { extensionPath, manifest: JSON.parse(readFileSync(join(extensionPath, "manifest.json"), "utf8")) };
}

test("a release has true checksums and licences, and its bundle makes a picture", async () => {
  const out = scratch();
  expect(await release("--out", out, HERE)).toMatchObject({ code: 0, stderr: "" });
  const files = readdirSync(out).filter((name) => name !== "SHA256SUMS");
  expect(readFileSync(join(out, "SHA256SUMS"), "utf8").trim().split("\n").sort()).toEqual(
    files.map((name) => `${sha256(readFileSync(join(out, name)))}  ${name}`).sort(),
  );
  expect(readFileSync(join(out, "LICENSES.txt"), "utf8")).toMatch(/^dejavu-fonts-ttf .*Bitstream/ms);

  const mock = await mockComfy();
  const installed = await unpack(join(out, `comfy-easel-${HERE}.mcpb`));
  const userConfig = { COMFYUI_SERVER_URL: mock.url, MCP_WORKSPACE_DIR: scratch() };
  const config = await getMcpConfigForManifest({ ...installed, userConfig, systemDirs: {}, pathSeparator: sep });
  expect(config).toMatchObject({ args: ["serve"], env: { COMFY_API_KEY: "", COMFYUI_ROOT: "" } });
  const { call } = await connect(scratchEnv(undefined, config.env), { program: [config.command] });
  const { images } = await call("workflow_run", {
    workflow_ref: "server:workflows/text-to-image.json",
    set: ["steps=1"],
  });
  expect(images).toHaveLength(1);
  expect(readdirSync(join(userConfig.MCP_WORKSPACE_DIR, "comfyui"))).toEqual([mock.submitted[0].prompt_id]);
}, 120_000);

test.each(Object.entries(TARGETS))("the bundle for %s is valid, and holds what it starts", async (_, target) => {
  const file = join(scratch(), "a.mcpb");
  await Bun.write(file, bundle(target, Buffer.from("program"), ""));
  const { extensionPath, manifest } = await unpack(file);
  const started = manifest.server.mcp_config.command.replace(/^\$\{__dirname\}/, extensionPath);
  expect([readFileSync(started, "utf8"), started.endsWith(".exe")]).toEqual(["program", target.platform === "win32"]);
});

test("an unknown target is refused before anything is built", async () => {
  const out = scratch();
  expect(await release("--out", out, HERE, "amiga")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("macos-arm64"),
  });
  expect(readdirSync(out)).toEqual([]);
});
