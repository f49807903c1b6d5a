// Real processes: the client's, the worker and the collector are killed, and the server restarts, at random.

import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { drawOf } from "../../src/features/batches/row.ts";
import { binary, command, connect, mockComfy, scratchEnv } from "../support/easel.ts";
import { testUnlessWindows } from "../support/needs.ts";
import { until } from "../support/until.ts";
import { colours, FLAT, filesIn, promptIn, tableIn } from "./setup.ts";

const SEED = process.env.EASEL_SEED ?? 17;

async function stage(count) {
  const mock = await mockComfy();
  const env = scratchEnv(mock.url);
  const at = (...names) => join(env.MCP_WORKSPACE_DIR, ...names);
  writeFileSync(at("flat.json"), JSON.stringify(FLAT));
  writeFileSync(
    at("rows.jsonl"),
    colours(count)
      .map((row) => JSON.stringify(row))
      .join("\n"),
  );
  const args = { workflow_ref: "flat.json", each: "rows.jsonl", output_dir: "out", max_images: 0 };
  const savedCount = () => (existsSync(at("out")) ? filesIn(at("out")).length : 0);
  return { mock, env, at, args, savedCount };
}

/** Kills the workers that this state folder's records name, which are those that the test's calls started. */
async function killWorkers(env) {
  const folder = join(env.COMFYUI_STATE_DIR, "v1", "workers");
  const isAlive = (pid) => tolerant(() => process.kill(pid, 0));
  for (const name of readdirSync(folder).filter((file) => file.endsWith(".json"))) {
    const pid = tolerant(() => JSON.parse(readFileSync(join(folder, name), "utf8")).pid);
    if (!pid || killed.has(name)) continue;
    killed.add(name);
    tolerant(() => process.kill(pid, "SIGKILL"));
    await until(() => !isAlive(pid));
  }
}
const killed = new Set();

function tolerant(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

test("after kills and restarts during 1,000 rows, each has one right file and no finished row ran again", async () => {
  const { mock, env, at, args, savedCount } = await stage(1000);
  const moments = Array.from({ length: 9 }, (_, turn) => Math.ceil(drawOf(`${SEED} ${turn}`) * 100));
  const finishedAt = [];
  let session = await connect(env);
  await session.call("workflow_run", { ...args, await: false });
  let target = 0;
  for (const [turn, rows] of moments.entries()) {
    target += rows;
    while (savedCount() < target) await Bun.sleep(5);
    if (turn % 3 !== 0) await killWorkers(env);
    using ledger = new DatabaseSync(join(env.COMFYUI_STATE_DIR, "v1", "ledger.db"), { timeout: 10_000 });
    const finished = ledger
      .prepare("SELECT request ->> '$.varied.color' color FROM runs WHERE state = 'succeeded'")
      .all();
    finishedAt.push({ colours: new Set(finished.map(({ color }) => color)), sent: mock.submitted.length });
    if (turn % 3 !== 1) mock.restart();
    if (turn % 3 === 0) continue;
    process.kill(session.client.transport.pid, "SIGKILL");
    session = await connect(env);
    await session.call("workflow_run", { ...args, await: false });
  }
  const reply = await session.call("workflow_run", { ...args, timeout: 200 }, { timeout: 210_000 });
  expect(reply.text).toContain("Finished: 1000 of 1000 done");

  expect(filesIn(at("out"))).toEqual([...colours(1000).map(({ name }) => `${name}.png`), "results.csv"].sort());
  for (const { name, color } of colours(1000)) expect(promptIn(at("out", `${name}.png`))[1].inputs.color).toBe(color);
  expect(tableIn(at("out", "results.csv")).filter(({ status }) => status === "done")).toHaveLength(1000);
  const sent = mock.submitted.map(({ prompt }) => prompt[1].inputs.color);
  for (const then of finishedAt) expect(sent.slice(then.sent).filter((color) => then.colours.has(color))).toEqual([]);
  expect(sent.length).toBeLessThan(1000 + 12 * moments.length);
}, 300_000);

test("a batch goes on when its client has quit", async () => {
  const { mock, env, args, at } = await stage(5);
  mock.faults.hold = true;
  const { client, call } = await connect(env);
  call("workflow_run", args).catch(() => {});
  await until(() => mock.submitted.length === 2);
  await client.close();
  mock.faults.hold = false;
  await until(() => existsSync(at("out", "results.csv")) && filesIn(at("out")).length === 6);
  expect(mock.submitted).toHaveLength(5);
});

testUnlessWindows("signals")("Ctrl-C stops run --each, and the same command goes on", async () => {
  const { mock, env, at } = await stage(4);
  const args = ["run", "flat.json", "--each", "rows.jsonl", "--output-dir", "out", "--output-name", "{{row}}-{{name}}"];
  mock.faults.hold = true;
  const child = Bun.spawn([binary(), ...args], { env, cwd: at(), stderr: "ignore" });
  await until(() => mock.submitted.length === 2);
  child.kill("SIGINT");
  await child.exited;
  expect(tableIn(at("out", "results.csv")).map(({ status }) => status)).toEqual(Array(4).fill("waiting"));
  mock.faults.hold = false;
  expect(await command(args, env)).toMatchObject({ code: 0, stdout: expect.stringContaining("4 of 4 done") });
  expect(filesIn(at("out"))).toEqual(["1-c1.png", "2-c2.png", "3-c3.png", "4-c4.png", "results.csv"]);
});
