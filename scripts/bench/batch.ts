// Batches and sweeps of trivial jobs beside bare HTTP with a full queue, and memory by the number of rows.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { head, inTurns, mebibytes, row, timed } from "./support/measure.ts";
import { overStdio, type Session } from "./support/session.ts";
import { comfyUrl, freshHome } from "./support/stage.ts";

const ROUNDS = Number(process.env.EASEL_ROUNDS ?? 3);
/** Memory is read when this many rows have run, which for 100,000 is after all have been listed and checked. */
const RUN_FOR_MEMORY = 900;

const url = await comfyUrl();
let nextColour = Math.floor(Math.random() * 8_000_000);
/** New each time, so that nothing comes from ComfyUI's cache. */
const colours = (count: number): number[] => Array.from({ length: count }, () => nextColour++);
const graph = (color: number): object => ({
  1: { class_type: "EmptyImage", inputs: { width: 64, height: 64, batch_size: 1, color } },
  // ComfyUI lists the folder for each file that it saves, so every measurement gets an empty one.
  2: { class_type: "SaveImage", inputs: { images: ["1", 0], filename_prefix: `bench/${nextColour}/flat` } },
});

type Entry = { outputs: Record<string, { images: Record<string, string>[] }> };

/** Queues all at once, and fetches each file as its job ends. */
async function bare(count: number): Promise<number> {
  const folder = join(freshHome().PWD, "out");
  mkdirSync(folder);
  const prompts = colours(count).map(graph);
  return timed(async () => {
    const ids: string[] = [];
    for (const prompt of prompts) {
      const response = await fetch(`${url}/prompt`, { method: "POST", body: JSON.stringify({ prompt }) });
      ids.push(((await response.json()) as { prompt_id: string }).prompt_id);
    }
    for (const id of ids) {
      const look = async (): Promise<Entry | undefined> =>
        ((await (await fetch(`${url}/history/${id}`)).json()) as Record<string, Entry>)[id];
      let entry = await look();
      for (; !entry; entry = await look()) await Bun.sleep(10);
      const file = await fetch(`${url}/view?${new URLSearchParams(entry.outputs[2]?.images[0])}`);
      writeFileSync(join(folder, `${id}.png`), await file.bytes());
    }
  });
}

async function withSession<T>(count: number, use: (session: Session, values: number[]) => Promise<T>): Promise<T> {
  const env = freshHome({ COMFYUI_SERVER_URL: url });
  const values = colours(count);
  writeFileSync(join(env.PWD, "flat.json"), JSON.stringify(graph(0)));
  const words = "a long prompt, as people write them ".repeat(4);
  writeFileSync(join(env.PWD, "rows.csv"), `color,note\n${values.map((color) => `${color},"${words}"`).join("\n")}`);
  const session = await overStdio(env);
  return use(session, values).finally(() => session.close());
}

async function run(session: Session, more: object): Promise<string> {
  const args = { workflow_ref: "flat.json", timeout: 600, max_images: 0, ...more };
  const { text, isError } = await session.call("comfyui_workflow_run", args);
  if (isError) throw new Error(text);
  return text;
}

const BATCH = { each: "rows.csv", output_name: "{{row}} {{note}}" };
const batch = (): Promise<number> => withSession(500, (session) => timed(() => run(session, BATCH)));
const sweep = (): Promise<number> =>
  withSession(100, (session, color) => timed(() => run(session, { sweep: { color } })));

if (ROUNDS > 0) {
  head("Trivial jobs", "Ours, ms", "Bare HTTP, ms", "Ratio");
  for (const [name, count, ours] of [
    ["Batch", 500, batch],
    ["Sweep", 100, sweep],
  ] as const) {
    const [mine = 0, theirs = 0] = await inTurns(ROUNDS, [ours, () => bare(count)]);
    row(`${name} of ${count}`, mine, theirs, (mine / theirs).toFixed(2));
  }
}

head("Rows", "Until the first run, s", "Peak of the server, MiB", "With its workers, MiB");
for (const count of process.argv.includes("--no-memory") ? [] : [1000, 100_000]) {
  await withSession(count, async (session) => {
    const started = performance.now();
    let seconds = 0;
    let text = await run(session, { ...BATCH, await: false });
    const prompt_id = /batch-\w+/.exec(text)?.[0];
    let [own, all] = [0, 0];
    for (let done = 0; done < RUN_FOR_MEMORY; done = Number(/(\d+) of \d+ done/.exec(text)?.[1])) {
      if (done > 0) seconds ||= (performance.now() - started) / 1000;
      own = Number(/VmHWM:\s*(\d+)/.exec(await Bun.file(`/proc/${session.pid}/status`).text())?.[1]) / 1024;
      all = Math.max(all, mebibytes(session.pid, "VmHWM"));
      ({ text } = await session.call("comfyui_wait_for_workflow", { prompt_id, timeout: 0.5, max_images: 0 }));
    }
    await session.call("comfyui_interrupt_workflow", { prompt_id });
    row(count.toLocaleString("en"), seconds, own, all);
  });
}
process.exit();
