// 2,000 jobs from 8 clients through dropped sockets, lost replies, 502s and a restart.
import { startMock } from "../../src/mock/index.ts";
import { badDay } from "./support/bad-day.ts";
import { figure, head, mebibytes, row } from "./support/measure.ts";
import { httpServer, overStdio, type Session } from "./support/session.ts";
import { freshHome } from "./support/stage.ts";

const [JOBS, CLIENTS, LOOKS] = [Number(process.env.EASEL_JOBS ?? 2000), 8, 5];

head("Clients", "Seconds", "How the jobs ended", "MiB of a server, after each fifth");
for (const overHttp of [false, true]) {
  const mock = await startMock();
  const env = freshHome({ COMFYUI_SERVER_URL: mock.url });
  const open = overHttp ? await httpServer(env) : (): Promise<Session> => overStdio(env);
  const sessions = await Promise.all(Array.from({ length: CLIENTS }, open));
  const clients = sessions.map(({ call }) => ({ call: (tool: string, args: object) => call(`comfyui_${tool}`, args) }));
  const memory: string[] = [];
  const start = performance.now();
  const tally = await badDay(mock, clients, JOBS, (number) => {
    if (number % (JOBS / LOOKS) === 0) memory.push(figure(Math.max(...sessions.map(({ pid }) => mebibytes(pid)))));
  });
  const endings = Object.entries(tally).map(([outcome, count]) => `${count} ${outcome}`);
  const who = overHttp ? "8 on one HTTP server" : "8 over stdio";
  row(who, (performance.now() - start) / 1000, endings.join(", "), memory.join(", "));
  await Promise.all([...sessions.map(({ close }) => close()), mock.close()]);
}
process.exit();
