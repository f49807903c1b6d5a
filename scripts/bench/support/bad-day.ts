// Many jobs from several clients through a network that keeps failing, with our own processes killed.
// A benchmark runs it long, a test short.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { poll } from "../../../src/base/async.ts";
import type { HttpFault, Mock } from "../../../src/mock/index.ts";
import { decodePng } from "../../../src/mock/media/png.ts";

export interface Client {
  /** Of the server that it talks to. */
  pid: number;
  call(tool: string, args: object): Promise<{ text: string }>;
}

export interface Day {
  mock: Mock;
  /** A new client, on a living server. */
  connect(): Promise<Client>;
  workspace: string;
  clients: number;
  jobs: number;
  onJob?(number: number, clients: Client[]): void;
}

const COLOURED = {
  1: { class_type: "EmptyImage", inputs: { width: 16, height: 16, batch_size: 1, color: 0 } },
  2: { class_type: "SaveImage", inputs: { images: ["1", 0], filename_prefix: "day" } },
};
const MISHAP_EVERY = 7;
const RESTART_MS = 1500;
const MOST_WAITS = 20;
const KILLS = 4;
const UNATTENDED_JOBS = 12;
const COLLECTED_WITHIN_MS = 30_000;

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

const idIn = (text: string): string => /[\da-f-]{36}/.exec(text)?.[0] ?? "";

/** As an assistant would: wait again for as long as the reply says to. */
async function persist({ call }: Client, first: string): Promise<string> {
  let text = first;
  for (let waits = 0; waits < MOST_WAITS && text.includes("comfyui_wait_for_workflow"); waits++) {
    ({ text } = await call("wait_for_workflow", { prompt_id: idIn(text), timeout: 5 }));
  }
  return text;
}

async function run({ call }: Client, color: number, more: object): Promise<string> {
  return (await call("workflow_run", { workflow_ref: "server:coloured", overrides: { "1.color": color }, ...more }))
    .text;
}

const waitFor = async (client: Client, prompt_id: string): Promise<string> =>
  persist(client, (await client.call("wait_for_workflow", { prompt_id, timeout: 5 })).text);

function outcomeOf(text: string, color: number, ran: boolean): string {
  const [, folder, name] = /^Done.*\nSaved in (.*)\n- "(.*?)"/m.exec(text) ?? [];
  if (folder && name) return colourOf(readFileSync(join(folder, name))) === color ? "saved" : "wrong picture";
  if (text.includes("lost in a restart")) return "told of the restart";
  return !ran && /Nothing was queued|connection to ComfyUI|answered 502/.test(text) ? "refused, and not run" : text;
}

/** The ids of what the server received, by each job's own colour. */
function receivedBy({ submitted }: Mock): Map<number, string[]> {
  const byColour = Map.groupBy(submitted, ({ prompt }) => (prompt as typeof COLOURED)[1].inputs.color);
  return new Map(Array.from(byColour, ([color, bodies]) => [color, bodies.map((body) => String(body.prompt_id))]));
}

/** Each job's last reply, by its colour. A call that a kill cut off has none. */
async function busyHours({ mock, connect, jobs, onJob, ...day }: Day): Promise<Map<number, string | undefined>> {
  const clients = await Array.fromAsync({ length: day.clients }, connect);
  const replies = new Map<number, string | undefined>();
  const deaths = new Map<number, PromiseWithResolvers<undefined>>();
  const deathOf = (pid: number): PromiseWithResolvers<undefined> =>
    deaths.set(pid, deaths.get(pid) ?? Promise.withResolvers()).get(pid) as PromiseWithResolvers<undefined>;
  const killEvery = Math.floor(jobs / KILLS) - 1;
  const killed = new Set<number>();
  let started = 0;

  function strike(number: number, index: number): void {
    if (number === jobs >> 1) {
      const away: HttpFault = { reply: "drop" };
      mock.faults.http.unshift(away);
      mock.restart();
      setTimeout(() => Object.assign(away, { times: 0 }), RESTART_MS);
    }
    // Another client's, since that one is somewhere in the middle of a call.
    const { pid } = clients[(index + 1) % clients.length] as Client;
    if (number % killEvery === 0 && !killed.has(pid)) {
      killed.add(pid);
      process.kill(pid, "SIGKILL");
      deathOf(pid).resolve(undefined);
    }
    const mishap = MISHAPS[(number / MISHAP_EVERY) % MISHAPS.length];
    if (mishap === "sockets") mock.sockets.dropAll();
    else if (mishap) mock.faults.http.push({ ...mishap, times: 1 });
  }

  async function work(index: number): Promise<void> {
    while (started < jobs) {
      const client = clients[index] as Client;
      if (killed.has(client.pid)) {
        clients[index] = await connect();
        continue;
      }
      const number = ++started;
      onJob?.(
        number,
        clients.filter(({ pid }) => !killed.has(pid)),
      );
      strike(number, index);
      const attempt = run(client, number, { timeout: 5 })
        .then((text) => persist(client, text))
        .catch((error: unknown) => (killed.has(client.pid) ? undefined : String(error)));
      replies.set(number, await Promise.race([attempt, deathOf(client.pid).promise]));
    }
  }
  await Promise.all(clients.map((_, index) => work(index)));
  await mock.queue.idle();
  mock.faults.http.length = 0;
  return replies;
}

/** Jobs are queued, our process is killed, they end, and ComfyUI restarts, all before anyone asks. */
async function unattendedNight({ mock, connect, workspace, jobs }: Day): Promise<string[]> {
  const colours = Array.from({ length: UNATTENDED_JOBS }, (_, index) => jobs + 1 + index);
  const leaver = await connect();
  mock.faults.hold = true;
  const ids = await Array.fromAsync(
    colours.values().map(async (color) => idIn(await run(leaver, color, { await: false }))),
  );
  process.kill(leaver.pid, "SIGKILL");
  mock.faults.hold = false;
  const areSaved = (): boolean => ids.every((id) => existsSync(join(workspace, "comfyui", id)));
  await poll(areSaved, { everyMs: 50, timeoutMs: COLLECTED_WITHIN_MS });
  mock.restart();

  const client = await connect();
  const received = receivedBy(mock);
  return Array.fromAsync(colours, async (color, index) => {
    const outcome = outcomeOf(await waitFor(client, ids[index] as string), color, true);
    return `${received.get(color)?.length === 1 ? outcome : "run twice"} while nobody waited`;
  });
}

/** How many jobs ended in each way. Each job has a colour of its own, by which its runs and its file are known. */
export async function badDay(day: Day): Promise<Record<string, number>> {
  day.mock.userData.write("workflows/coloured.json", JSON.stringify(COLOURED));
  const replies = await busyHours(day);
  const received = receivedBy(day.mock);
  const client = await day.connect();
  const outcomes = await Array.fromAsync(replies, async ([color, reply]) => {
    const [id, twin] = received.get(color) ?? [];
    if (twin) return "run twice";
    if (reply !== undefined) return outcomeOf(reply, color, id !== undefined);
    return id ? outcomeOf(await waitFor(client, id), color, true) : "killed before it was sent";
  });
  const tally: Record<string, number> = {};
  for (const outcome of [...outcomes, ...(await unattendedNight(day))]) tally[outcome] = (tally[outcome] ?? 0) + 1;
  return tally;
}
