// Many jobs from several clients through a network that keeps failing. A benchmark runs it long, a test short.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { HttpFault, Mock } from "../../../src/mock/index.ts";
import { decodePng } from "../../../src/mock/media/png.ts";

export interface Client {
  call(tool: string, args: object): Promise<{ text: string }>;
}

const COLOURED = {
  1: { class_type: "EmptyImage", inputs: { width: 16, height: 16, batch_size: 1, color: 0 } },
  2: { class_type: "SaveImage", inputs: { images: ["1", 0], filename_prefix: "day" } },
};
const MISHAP_EVERY = 7;
const RESTART_MS = 1500;
const MOST_WAITS = 20;

const MISHAPS: (HttpFault | "sockets")[] = [
  "sockets",
  { path: "/prompt", processed: true, reply: "drop" },
  { reply: 502 },
  { path: /history/, processed: true, reply: "drop" },
  { path: "/prompt", processed: true, reply: 502 },
  { path: "/view", reply: 502 },
  { path: "/prompt", reply: "drop" },
];

function colourOf(png: Uint8Array | undefined): number {
  return Buffer.from(decodePng(Buffer.from(png ?? []))?.rgb ?? [0, 0, 0]).readUIntBE(0, 3);
}

/** As an assistant would: run, and wait again for as long as the reply says to. */
async function attempt({ call }: Client, color: number): Promise<string> {
  const overrides = { "1.color": color };
  let { text } = await call("workflow_run", { workflow_ref: "server:coloured", overrides, timeout: 5 });
  for (let waits = 0; waits < MOST_WAITS && text.includes("comfyui_wait_for_workflow"); waits++) {
    ({ text } = await call("wait_for_workflow", { prompt_id: /[\da-f-]{36}/.exec(text)?.[0], timeout: 5 }));
  }
  return text;
}

function outcomeOf(text: string, color: number, ran: boolean): string {
  const [, folder, name] = /^Saved in (.*)\n- "(.*?)"/m.exec(text) ?? [];
  if (folder && name) return colourOf(readFileSync(join(folder, name))) === color ? "saved" : "wrong picture";
  if (text.includes("lost in a restart")) return "told of the restart";
  return !ran && /Nothing was queued|connection to ComfyUI|answered 502/.test(text) ? "refused, and not run" : text;
}

/** How many jobs ended in each way. Each job has a colour of its own, by which its runs and its file are known. */
export async function badDay(
  mock: Mock,
  clients: Client[],
  jobs: number,
  onJob = (_number: number): void => {},
): Promise<Record<string, number>> {
  mock.userData.write("workflows/coloured.json", JSON.stringify(COLOURED));
  const replies: string[] = [];
  let started = 0;
  function strike(number: number): void {
    if (number === jobs >> 1) {
      const away: HttpFault = { reply: "drop" };
      mock.faults.http.unshift(away);
      mock.restart();
      setTimeout(() => Object.assign(away, { times: 0 }), RESTART_MS);
    }
    const mishap = MISHAPS[(number / MISHAP_EVERY) % MISHAPS.length];
    if (mishap === "sockets") mock.sockets.dropAll();
    else if (mishap) mock.faults.http.push({ ...mishap, times: 1 });
  }
  await Promise.all(
    clients.map(async (client) => {
      while (started < jobs) {
        const number = ++started;
        strike(number);
        onJob(number);
        replies[number] = await attempt(client, number);
      }
    }),
  );
  await mock.queue.idle();

  const runs = Map.groupBy(mock.submitted, ({ prompt }) => (prompt as typeof COLOURED)[1].inputs.color);
  const tally: Record<string, number> = {};
  replies.forEach((text, color) => {
    const count = runs.get(color)?.length ?? 0;
    const outcome = count > 1 ? "run twice" : outcomeOf(text, color, count > 0);
    tally[outcome] = (tally[outcome] ?? 0) + 1;
  });
  return tally;
}
