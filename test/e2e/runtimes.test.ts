// The same source does the same work as Bun's executable, under `deno run`, and as Deno's executable.
import { describe, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decodePng } from "../../src/mock/media/png.ts";
import { binary, command, connect, mockComfy, scratchEnv } from "../support/easel.ts";
import { httpClient, httpServer, listening } from "../support/http.ts";
import { describeIf } from "../support/needs.ts";
import { png } from "../support/pictures.ts";
import { mockRegistry } from "../support/registry.ts";
import { scratch } from "../support/scratch.ts";
import { flatImage, wire } from "../support/wire.ts";

const ROOT = join(import.meta.dir, "../..");
const DENO = Bun.which("deno");
/** `deno compile` downloads its runtime from deno.land, so the tests leave that step to whoever runs them. */
const DENO_BINARY = process.env.EASEL_DENO_BINARY;
const workflow_ref = "server:workflows/text-to-image.json";
/** The smallest safetensors file: the length of its header, and an empty one. */
const MODEL = Buffer.from("\x02\0\0\0\0\0\0\0{}");

function suite(start) {
  test("one call runs a saved workflow with the values asked for, saves it and shows it", async () => {
    const mock = await mockComfy({ requireHeaders: { "X-API-Key": "a-key-for-the-proxy" } });
    const env = scratchEnv(mock.url, { COMFY_API_KEY: "a-key-for-the-proxy" });
    const { call } = await connect(env, { program: start() });
    const overrides = { positive_prompt: "лиса", seed: "18446744073709551615", steps: 2, width: 1280, height: 64 };
    const { text, images } = await call("workflow_run", { workflow_ref, overrides });

    expect(text).toStartWith("Done");
    const [{ prompt, prompt_id }] = mock.submitted;
    expect(prompt).toMatchObject({
      3: { inputs: { seed: 2n ** 64n - 1n, steps: 2 } },
      6: { inputs: { text: "лиса" } },
    });
    const [name] = mock.files.output.list();
    const saved = readFileSync(join(env.MCP_WORKSPACE_DIR, "comfyui", prompt_id, name));
    expect(saved).toEqual(mock.files.output.read(name));
    expect(decodePng(saved)).toMatchObject({ width: 1280, height: 64 });
    const preview = await new Bun.Image(Buffer.from(images[0].data, "base64")).metadata();
    expect(preview.width / preview.height).toBeCloseTo(20, 0);
    expect(mock.sockets.clients.size).toBe(1);
  });

  test("each group of tools works, with the files embedded for it", async () => {
    const root = scratch();
    for (const folder of ["custom_nodes", "models/loras"]) mkdirSync(join(root, folder), { recursive: true });
    writeFileSync(join(root, "main.py"), "");
    const mock = await mockComfy({ root });
    mock.templates.write("ink.safetensors", MODEL);
    const env = scratchEnv(mock.url, {
      COMFYUI_ROOT: root,
      COMFYUI_REGISTRY_URL: mockRegistry([{ id: "ink-nodes", versions: [{ version: "1.2.3" }] }]).url,
      COMFYUI_DOWNLOAD_ALLOW_HOSTS: "127.0.0.1",
      COMFYUI_DOWNLOAD_ALLOW_PRIVATE: "127.0.0.1",
    });
    const { call } = await connect(env, { program: start() });
    const textOf = async (tool, args) => (await call(tool, args)).text;

    const sheet = await call("workflow_run", {
      workflow_ref,
      set: ["width=64", "height=64"],
      sweep: { steps: [1, 2] },
    });
    expect([sheet.images.length, mock.submitted.length]).toEqual([1, 2]);
    expect(await textOf("workflow_run", { workflow_ref: "template:default/api_dall_e_3" })).toContain("$0.04");
    expect(await textOf("list_packs", { action: "skill_read", name: "debugging" })).toContain("comfyui_logs");
    expect(await textOf("list_packs", { action: "read_workflow", name: "sd15" })).toContain("KSampler");
    expect(await textOf("find_extensions", { query: "ink" })).toContain("1.2.3");
    const url = `${mock.url}/templates/ink.safetensors`;
    expect(await call("download_model", { url, folder: "loras" })).not.toMatchObject({ isError: true });
    expect(readFileSync(join(root, "models/loras/ink.safetensors"))).toEqual(MODEL);

    expect(await textOf("canvas", { action: "tabs" })).toContain("install-bridge");
    expect(await command(["install-bridge"], env, { program: start() })).toMatchObject({ code: 0 });
    const [bridge] = readdirSync(join(root, "custom_nodes"));
    for (const file of ["__init__.py", "web/main.js"]) {
      expect(readFileSync(join(root, "custom_nodes", bridge, file))).toEqual(
        readFileSync(join(ROOT, "src/bridge", file)),
      );
    }
  });

  test("a file is uploaded whole", async () => {
    const mock = await mockComfy();
    const env = scratchEnv(mock.url);
    const bytes = Buffer.concat([png(1, 1, () => [0, 0, 0]), randomBytes(300_000)]);
    writeFileSync(join(env.MCP_WORKSPACE_DIR, "a.png"), bytes);
    await (await connect(env, { program: start() })).call("upload_image", { file_path: "a.png" });
    expect(bytes.equals(mock.files.input.read("a.png"))).toBe(true);
  });

  test("its mock serves a socket, and its HTTP server serves a client", async () => {
    const { url } = await listening(["mock"], scratchEnv(), start());
    const api = wire(url);
    const { ended } = await api.listen("tab");
    await ended((await api.post("/prompt", { prompt: flatImage(), client_id: "tab" })).body.prompt_id);

    const { call } = await httpClient(await httpServer(scratchEnv(url), { program: start() }));
    const { content } = await call("workflow_run", { workflow_ref, overrides: { steps: 1, width: 64, height: 64 } });
    expect(content.map(({ type }) => type)).toEqual(["text", "image"]);
    expect(Object.keys((await api.get("/history")).body)).toHaveLength(2);
  });
}

describe("Bun's executable", () => suite(() => [binary()]));

describeIf(DENO, "Deno")("deno run", () => {
  const run = (file) => [DENO, "run", "--allow-all", join(ROOT, file)];
  suite(() => run("src/main.ts"));

  test("every module and every embedded file loads", async () => {
    const { code, stderr } = await command([], scratchEnv(), { program: run("test/support/load-all.ts") });
    expect([code, stderr]).toEqual([0, ""]);
  });
});

describeIf(DENO_BINARY, "the output of `deno task build` in EASEL_DENO_BINARY", { optionalInCi: true })(
  "Deno's executable",
  () => suite(() => [DENO_BINARY]),
);
