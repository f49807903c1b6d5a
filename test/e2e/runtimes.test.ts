// The same source does the same work as Bun's executable, under `deno run`, and as Deno's executable.
import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decodePng } from "../../src/mock/media/png.ts";
import { binary, command, connect, mockComfy, scratchEnv } from "../support/easel.ts";
import { httpClient, httpServer, listening } from "../support/http.ts";
import { describeIf } from "../support/needs.ts";
import { flatImage, wire } from "../support/wire.ts";

const ROOT = join(import.meta.dir, "../..");
const DENO = Bun.which("deno");
/** `deno compile` downloads its runtime from deno.land, so the tests leave that step to whoever runs them. */
const DENO_BINARY = process.env.EASEL_DENO_BINARY;
const workflow_ref = "server:workflows/text-to-image.json";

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
