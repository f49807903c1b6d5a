// The 2.x SDK's client. The 1.x one drives every other test of the executable.
import { expect, test } from "bun:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { binary, mockComfy, scratchEnv } from "../support/easel.ts";
import { httpServer } from "../support/http.ts";
import { later } from "../support/scratch.ts";

const TRANSPORTS = {
  stdio: (env) => new StdioClientTransport({ command: binary(), args: ["serve"], env }),
  async http(env) {
    const { url, headers } = await httpServer(env);
    return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
  },
};

// In `auto` it tries the 2026 revision first, and must be able to fall back.
test.each([
  ["stdio", "legacy"],
  ["stdio", "auto"],
  ["http", "legacy"],
  ["http", "auto"],
])("a 2.x client makes a picture over %s, negotiating as %s", async (transport, mode) => {
  const mock = await mockComfy();
  const client = new Client({ name: "test", version: "0" }, { versionNegotiation: { mode } });
  await client.connect(await TRANSPORTS[transport](scratchEnv(mock.url)));
  later(() => client.close());
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("comfyui_workflow_run");
  const { content } = await client.callTool({
    name: "comfyui_workflow_run",
    arguments: { workflow_ref: "server:workflows/text-to-image.json", overrides: { seed: 5, width: 64, height: 64 } },
  });
  expect(content.map(({ type }) => type)).toEqual(["text", "image"]);
  expect(mock.submitted.map(({ prompt }) => prompt[3].inputs.seed)).toEqual([5]);
});
