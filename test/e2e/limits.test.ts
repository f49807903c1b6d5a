// Input past a stated limit, given to an executable that may not take much memory or disk.

import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { binary, command, mockComfy, scratchEnv } from "../support/easel.ts";
import { testUnlessWindows, WINE } from "../support/needs.ts";
import { png } from "../support/pictures.ts";
import { later } from "../support/scratch.ts";
import { plain } from "../workflow/edit/fixtures.ts";

const MOST_BYTES = 800_000_000;

// A child's peak memory starts at its parent's, so a small process stands between.
const MEASURING = `const child = Bun.spawnSync(process.argv.slice(1), { stderr: "inherit" });
  console.log(JSON.stringify([child.exitCode, child.resourceUsage.maxRSS]));`;

async function refusal(tool, args, env) {
  const program = [process.execPath, "-e", MEASURING, binary()];
  const { stdout, stderr } = await command(["call", tool, JSON.stringify(args)], env, { program });
  const [code, peak] = JSON.parse(stdout);
  expect(code).toBe(1);
  // Wine gives 0 as the peak memory of a process that has ended.
  if (!WINE) expect(peak).toBeWithin(10_000_000, MOST_BYTES);
  return stderr;
}

/** Answers every request with a body that never ends. */
function endless() {
  const block = Buffer.alloc(1_000_000, " ");
  const body = () => new ReadableStream({ pull: (stream) => stream.enqueue(block) });
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(body()) });
  later(() => server.stop(true));
  return server.url.origin;
}

describe.skipIf(process.platform === "darwin")("limits", () => {
  test("a workflow of 2 GB is not read", async () => {
    const env = scratchEnv((await mockComfy()).url);
    const file = join(env.MCP_WORKSPACE_DIR, "huge.json");
    writeFileSync(file, "{");
    truncateSync(file, 2e9);
    expect(await refusal("workflow_run", { workflow_ref: file }, env)).toContain("limit of 50 MB");
  });

  test.each([
    ["get_workflow", { workflow_ref: "server:a" }, "50 MB"],
    ["inspect_node", { query: "a" }, "256 MB"],
  ])("%s gives up on a reply without end", async (tool, args, limit) => {
    expect(await refusal(tool, args, scratchEnv(endless()))).toContain(`limit of ${limit}`);
  });

  test.each([101, 1000])("a sweep of three lists of %d is not expanded", async (length) => {
    const mock = await mockComfy();
    const values = Array.from({ length }, (_, n) => n + 1);
    const args = { workflow_ref: "text-to-image", sweep: { seed: values, steps: values, cfg: values } };
    expect(await refusal("workflow_run", args, scratchEnv(mock.url))).toContain("100");
    expect(mock.submitted).toEqual([]);
  });

  test("a picture that claims 2,500 megapixels is not decoded", async () => {
    const mock = await mockComfy();
    const bytes = Buffer.from(png(8, 8, () => [0, 0, 0]));
    for (const at of [16, 20]) bytes.writeUInt32BE(50_000, at);
    bytes.writeUInt32BE(crc32(bytes.subarray(12, 29)), 29);
    mock.files.output.write("a.png", bytes);
    expect(await refusal("show_output", { filename: "a.png" }, scratchEnv(mock.url))).toContain("268 megapixels");
  });

  // A limit on file size fails a write part-way, as a full disk does. At 16 blocks the undo step still fits.
  testUnlessWindows("ulimit").each([2, 16])(
    "an edit that does not fit in %d blocks leaves the file as it was",
    async (blocks) => {
      const env = scratchEnv((await mockComfy()).url);
      const [file, before] = [join(env.MCP_WORKSPACE_DIR, "w.json"), JSON.stringify(plain())];
      writeFileSync(file, before);
      const args = { workflow_ref: file, operations: [{ op: "set", node: "6", values: { text: "x".repeat(20_000) } }] };
      const program = ["/bin/sh", "-c", `trap "" XFSZ; ulimit -f ${blocks}; exec "$@"`, "sh", binary()];
      expect((await command(["call", "edit_workflow", JSON.stringify(args)], env, { program })).code).not.toBe(0);
      expect(readFileSync(file, "utf8")).toBe(before);
      expect(readdirSync(env.MCP_WORKSPACE_DIR).filter((name) => !name.startsWith("."))).toEqual(["w.json"]);
    },
  );
});
