// Batches and sweeps of trivial jobs beside bare HTTP with a full queue, and memory by the number of rows.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { head, inTurns, mebibytes, row, timed } from "./support/measure.ts";
import { overStdio, type Session } from "./support/session.ts";
import { comfyUrl, freshHome } from "./support/stage.ts";

const ROUNDS = Number(process.env.EASEL_ROUNDS ?? 5);
/** ComfyUI lists the folder for each file that it saves, so no folder gets more than this many. */
const A_FOLDER = 500;
const MOST_ROWS = Number(process.env.EASEL_ROWS ?? 100_000);

const url = await comfyUrl();
let nextColour = Math.floor(Math.random() * 8_000_000);
/** New each time, so that nothing comes from ComfyUI's cache. */
const colours = (count: number): number[] => Array.from({ length: count }, () => nextColour++);
const prefixAt = (index: number): string => `bench/${nextColour}-${Math.floor(index / A_FOLDER)}/flat`;
const graph = (color: number, index = 0): object => ({
  1: { class_type: "EmptyImage", inputs: { width: 64, height: 64, batch_size: 1, color } },
  2: { class_type: "SaveImage", inputs: { images: ["1", 0], filename_prefix: prefixAt(index) } },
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
  const lines = values.map((color, index) => `${color},${prefixAt(index)},"${words}"`);
  writeFileSync(join(env.PWD, "rows.csv"), ["color,filename_prefix,note", ...lines].join("\n"));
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

head("Rows", "Until the first run, s", "Until the last, s", "Peak of the server, MiB", "With its workers, MiB");
for (const count of MOST_ROWS ? [1000, MOST_ROWS] : []) {
  await withSession(count, async (session) => {
    const started = performance.now();
    const seconds = (): number => (performance.now() - started) / 1000;
    const prompt_id = /batch-\w+/.exec(await run(session, { ...BATCH, await: false }))?.[0];
    let [first, own, all] = [0, 0, 0];
    for (let done = 0; done < count; ) {
      own = Number(/VmHWM:\s*(\d+)/.exec(await Bun.file(`/proc/${session.pid}/status`).text())?.[1]) / 1024;
      all = Math.max(all, mebibytes(session.pid, "VmHWM"));
      const wait = { prompt_id, timeout: done < 1000 ? 0.5 : 5, max_images: 0 };
      const { text, isError } = await session.call("comfyui_wait_for_workflow", wait);
      if (isError) throw new Error(text);
      done = Number(/(\d+) of \d+ done/.exec(text)?.[1] ?? 0);
      if (done > 0) first ||= seconds();
    }
    row(count.toLocaleString("en"), first, seconds(), own, all);
  });
}
process.exit();
