// Start-up, memory and a trivial job, beside the last release and the peers, on one ComfyUI.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { figure, head, inTurns, mebibytes, row, timed } from "./support/measure.ts";
import { type Contender, installOurs, installPeers, OURS, PEERS } from "./support/peers.ts";
import { overStdio, type Session } from "./support/session.ts";
import { comfyUrl, freshHome } from "./support/stage.ts";

const [STARTS, WARM_UP, JOBS, IDLE_MS] = [9, 10, 41, 1500];

// `EASEL_ONLY=ours` leaves the peers out, which take most of the time.
const CONTENDERS = process.env.EASEL_ONLY === "ours" ? OURS : [...OURS, ...PEERS];

await Promise.all([installOurs(), installPeers()]);
const url = await comfyUrl();

// Each job has a colour of its own, so that ComfyUI's cache never answers.
let color = Date.now() % 1_000_000;
const nextGraph = (): object => ({
  1: { class_type: "EmptyImage", inputs: { width: 64, height: 64, batch_size: 1, color: ++color } },
  2: { class_type: "SaveImage", inputs: { images: ["1", 0], filename_prefix: "bench" } },
});

const client_id = crypto.randomUUID();
const socket = new WebSocket(`${url.replace(/^http/, "ws")}/ws?clientId=${client_id}`);
await new Promise((resolve) => socket.addEventListener("open", resolve));

/** Queue, hear that it ended, read the history, fetch the file. */
async function bareJob(): Promise<void> {
  const ended = Promise.withResolvers<void>();
  socket.onmessage = ({ data }) => /"node": ?null, ?"prompt_id"/.test(data) && ended.resolve();
  const queued = await fetch(`${url}/prompt`, {
    method: "POST",
    body: JSON.stringify({ prompt: nextGraph(), client_id }),
  });
  const { prompt_id } = (await queued.json()) as { prompt_id: string };
  await ended.promise;
  const history = JSON.parse(await (await fetch(`${url}/history/${prompt_id}`)).text());
  await (await fetch(`${url}/view?${new URLSearchParams(history[prompt_id].outputs[2].images[0])}`)).bytes();
}

interface Started {
  session: Session;
  startMs: number;
  job(): Promise<number>;
}

async function launch({ command, env, prepare }: Contender, server = url): Promise<Started> {
  const home = freshHome(env(server));
  const before = performance.now();
  const session = await overStdio(home, command);
  return {
    session,
    startMs: performance.now() - before,
    async job() {
      const [graph, file] = [nextGraph(), join(home.PWD, "graph.json")];
      writeFileSync(file, JSON.stringify(graph));
      const work = await prepare({ session, graph, file });
      // ComfyUI tidies up after each job, which the next one should not be charged for.
      await Bun.sleep(150);
      return timed(work);
    },
  };
}

/** One figure for each contender, each time from a new process. */
function fromNew(rounds: number, read: (started: Started) => Promise<number>, server?: string): Promise<number[]> {
  const ways = CONTENDERS.map((contender) => async () => {
    const started = await launch(contender, server);
    return read(started).finally(started.session.close);
  });
  return inTurns(rounds, ways);
}

function report(what: string, figures: number[]): void {
  const theirs = figures.slice(OURS.length);
  row(what, ...figures, theirs.length ? `${figure(Math.min(...theirs) / (figures[0] ?? 0))}×` : "");
}

const idleMemory = ({ session }: Started): Promise<number> => Bun.sleep(IDLE_MS).then(() => mebibytes(session.pid));

// A port that was ours a moment ago stands for a ComfyUI that is down.
const closed = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
const down = closed.url.origin;
await closed.stop();

await bareJob();
head("", ...CONTENDERS.map(({ name }) => name), "Best peer ÷ ours");
report("Spawn to `tools/list`, ms", await fromNew(STARTS, async ({ startMs }) => startMs));
report("The same with ComfyUI down", await fromNew(STARTS, async ({ startMs }) => startMs, down));
report("Idle memory, MiB", await fromNew(1, idleMemory));
report("Tool list, bytes", await fromNew(1, async ({ session }) => Buffer.byteLength(JSON.stringify(session.tools))));
report("First trivial job, ms", await fromNew(3, ({ job }) => job()));

const warm = await Promise.all(CONTENDERS.map((contender) => launch(contender)));
const bare = (): Promise<number> => Bun.sleep(150).then(() => timed(bareJob));
const ways = [bare, ...warm.map(({ job }) => job)];
await inTurns(WARM_UP, ways);
const [bareMs = 0, ...jobMs] = await inTurns(JOBS, ways);
report("Later trivial job, ms", jobMs);
console.log(
  `\nThat job over bare HTTP takes ${figure(bareMs)} ms; ours takes ${figure((jobMs[0] ?? 0) / bareMs)} times that.`,
);
process.exit();
