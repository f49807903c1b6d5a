// The official conformance suite, for the features that we offer.
import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { mockComfy, scratchEnv } from "../support/easel.ts";
import { httpServer } from "../support/http.ts";
import { later, scratch } from "../support/scratch.ts";

const SUITE = join(import.meta.dir, "../../node_modules/@modelcontextprotocol/conformance/dist/index.js");

const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",
  "tools-call-simple-text",
  "tools-call-image",
  "tools-call-error",
  "tools-call-with-progress",
  "resources-list",
  "resources-read-text",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];

const run = (steps) => ({
  name: "comfyui_workflow_run",
  arguments: { workflow_ref: "server:workflows/text-to-image.json", overrides: { steps, width: 64, height: 64 } },
});

/** The suite asks for tools and resources by fixed names. Each stands for a real one of the same kind. */
const CALLS = {
  test_simple_text: { name: "comfyui_status" },
  test_image_content: run(1),
  test_error_handling: run(-1),
  test_tool_with_progress: run(12),
  "test://static-text": { uri: "skill://debugging/SKILL.md" },
};

/** Adds the token, which the suite cannot send, and swaps those names. Replies pass untouched. */
function inFrontOf(server) {
  const proxy = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const message = request.method === "POST" ? await request.json() : undefined;
      if (message?.params) Object.assign(message.params, CALLS[message.params.name ?? message.params.uri]);
      const headers = { ...Object.fromEntries(request.headers), ...server.headers };
      delete headers["content-length"];
      return fetch(server.url, { method: request.method, headers, body: JSON.stringify(message) });
    },
  });
  later(() => proxy.stop(true));
  return `${proxy.url}mcp`;
}

test("the conformance suite passes", async () => {
  const url = inFrontOf(await httpServer(scratchEnv((await mockComfy({ faults: { stepMs: 100 } })).url)));
  const out = scratch();
  const start = [process.execPath, SUITE, "server", "--url", url, "--output-dir", out, "--scenario"];
  for (const scenario of SCENARIOS) await Bun.spawn([...start, scenario], { stdout: "ignore" }).exited;

  const results = readdirSync(out).map((folder) => JSON.parse(readFileSync(join(out, folder, "checks.json"), "utf8")));
  expect(results.flat().filter(({ status }) => status === "FAILURE" || status === "WARNING")).toEqual([]);
  expect(results.filter((checks) => checks.some(({ status }) => status === "SUCCESS"))).toHaveLength(SCENARIOS.length);
});
