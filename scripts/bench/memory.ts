// Peak memory of the calls whose input can be of any size, each in a server of its own, and the largest reply.
import { truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { startMock } from "../../src/mock/index.ts";
import { paint } from "../../src/mock/media/paint.ts";
import { encodePng } from "../../src/mock/media/png.ts";
import { ROOT } from "../build.ts";
import { addLoaders, chains } from "./support/install.ts";
import { head, mebibytes, row, timed } from "./support/measure.ts";
import { overStdio } from "./support/session.ts";
import { EXECUTABLE, freshHome, start } from "./support/stage.ts";

const mock = await startMock({});
addLoaders(mock, 4000);

// Takes an upload of any size and keeps none of it, which the mock would.
const sink = createServer((request, response) => {
  request.resume().on("end", () => response.end('{"name":"large.png"}'));
});
await new Promise<void>((listening) => sink.listen(0, "127.0.0.1", listening));
const sinkUrl = `http://127.0.0.1:${(sink.address() as AddressInfo).port}`;

const { PWD: folder } = freshHome();
writeFileSync(join(folder, "large.png"), encodePng([paint("hills", "1", 64, 64)], {}));
truncateSync(join(folder, "large.png"), 1e9);
writeFileSync(join(folder, "large.json"), JSON.stringify(chains(19_000)));

const upload = { file_path: "large.png" };
const deno = Bun.which("deno");
const CASES: [name: string, url: string, tool: string, args: object, command?: string[]][] = [
  ["Upload of 1 GB", sinkUrl, "upload_image", upload],
  ["The same, over the server's limit", mock.url, "upload_image", upload],
  ["Search of a 100 MB catalogue", mock.url, "inspect_node", { query: "loader 7" }],
  ["Dry run of 19,000 nodes", mock.url, "workflow_run", { workflow_ref: "large.json", dry_run: true }],
];
if (deno) {
  const command = [deno, "run", "--allow-all", join(ROOT, "src/main.ts"), "serve"];
  CASES.push(["Under Deno, an upload of 1 GB", sinkUrl, "upload_image", upload, command]);
}

head("With structured output", "ms", "Peak, MiB", "Reply, bytes", "Outcome");
for (const [name, url, tool, args, command] of CASES) {
  const env = freshHome({ PWD: folder, COMFYUI_SERVER_URL: url, COMFYUI_STRUCTURED_OUTPUT: "true" });
  const session = await overStdio({ ...env, DENO_NO_UPDATE_CHECK: "1" }, command);
  const started = performance.now();
  const { bytes, isError } = await session.call(`comfyui_${tool}`, args);
  row(name, performance.now() - started, mebibytes(session.pid, "VmHWM"), bytes, isError ? "refused" : "done");
  await session.close();
}

writeFileSync(join(folder, "nodes.json"), await (await fetch(`${mock.url}/object_info`)).bytes());
writeFileSync(join(folder, "small.json"), JSON.stringify(chains(6)));
const convert = start([EXECUTABLE, "convert", "small.json", "--object-info", "nodes.json"], freshHome({ PWD: folder }));
let peak = 0;
const ms = await timed(async () => {
  // A process that has ended but is not yet reaped shows no memory.
  for (; convert.exitCode === null; await Bun.sleep(2)) peak = Math.max(peak, mebibytes(convert.pid, "VmHWM"));
});
row("`convert` with that catalogue in a file", ms, peak, "", convert.exitCode ? "refused" : "done");
process.exit();
