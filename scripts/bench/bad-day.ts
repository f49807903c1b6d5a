// 2,000 jobs from 8 clients through dropped sockets, lost replies, 502s, restarts, and kills of our own processes.
import { startMock } from "../../src/mock/index.ts";
import { badDay, type Client } from "./support/bad-day.ts";
import { figure, head, mebibytes, row } from "./support/measure.ts";
import { httpServer, overStdio, type Session } from "./support/session.ts";
import { type Env, freshHome } from "./support/stage.ts";

const [JOBS, CLIENTS, LOOKS] = [Number(process.env.EASEL_JOBS ?? 2000), 8, 5];

/** Opens sessions on one HTTP server, and starts it again when it has been killed. */
function sharedServer(env: Env): () => Promise<Session> {
  let server = httpServer(env);
  return async function open() {
    const asked = server;
    try {
      return await (await asked)();
    } catch {
      if (server === asked) server = httpServer(env);
      return open();
    }
  };
}

head("Clients", "Seconds", "How the jobs ended", "MiB of a server, after each fifth");
for (const overHttp of [false, true]) {
  const mock = await startMock();
  const env = freshHome({ COMFYUI_SERVER_URL: mock.url });
  const open = overHttp ? sharedServer(env) : (): Promise<Session> => overStdio(env);
  const sessions: Session[] = [];
  const memory: string[] = [];
  const start = performance.now();
  const tally = await badDay({
    mock,
    workspace: env.PWD,
    clients: CLIENTS,
    jobs: JOBS,
    async connect(): Promise<Client> {
      const session = await open();
      sessions.push(session);
      return { pid: session.pid, call: (tool, args) => session.call(`comfyui_${tool}`, args) };
    },
    onJob(number, living) {
      if (number % (JOBS / LOOKS) === 0) memory.push(figure(Math.max(...living.map(({ pid }) => mebibytes(pid)))));
    },
  });
  const endings = Object.entries(tally).map(([outcome, count]) => `${count} ${outcome}`);
  const who = overHttp ? "8 on one HTTP server" : "8 over stdio";
  row(who, (performance.now() - start) / 1000, endings.join(", "), memory.join(", "));
  await Promise.all([...sessions.map(({ close }) => close()), mock.close()]);
}
process.exit();
