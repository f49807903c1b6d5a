// Each tool through each interface, and each command, on an install and on one ten times its size.
// The canvas tools need a browser, and have a part of their own. EASEL_ONLY is a pattern for the rows to run.
import { CALLS, COMMANDS } from "./support/calls.ts";
import { type Install, makeInstall } from "./support/install.ts";
import { figure, head, mebibytes, median, row, timed } from "./support/measure.ts";
import { httpServer, overStdio, type Session } from "./support/session.ts";
import { EXECUTABLE } from "./support/stage.ts";

const [WARM_UP, ROUNDS] = [1, 3];
const only = new RegExp(process.env.EASEL_ONLY ?? "");

interface Cost {
  ms: number;
  MiB: number;
}

async function rounds(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < WARM_UP + ROUNDS) times.push(await timed(work));
  return median(times.slice(WARM_UP));
}

function asCommand(args: () => string[], { env }: Install): Promise<number> {
  return rounds(async () => {
    const child = Bun.spawn([EXECUTABLE, ...args()], { env, cwd: env.PWD, stderr: "pipe" });
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    if (code) throw new Error(`A command failed: ${stdout}${stderr}`);
  });
}

async function inSession(session: Session, tool: string, args: () => object): Promise<Cost> {
  const ms = await rounds(async () => {
    const { isError, text } = await session.call(`comfyui_${tool}`, args());
    if (isError) throw new Error(`${tool} failed: ${text}`);
  });
  const MiB = mebibytes(session.pid, "VmHWM");
  await session.close();
  return { ms, MiB };
}

const installs = [await makeInstall(0.1), await makeInstall(1)];

async function onBoth<T>(measure: (install: Install) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (const install of installs) results.push(await measure(install));
  return results;
}

const pair = (values: number[]): string => values.map(figure).join(" / ");

head("Small / large", "stdio, ms", "HTTP, ms", "`call`, ms", "Peak over stdio, MiB");
for (const [name, argsFor] of Object.entries(CALLS).filter(([name]) => only.test(name))) {
  const tool = name.replace(/,.*/, "");
  const through = (open: (install: Install) => Promise<Session>): Promise<Cost[]> =>
    onBoth(async (install) => inSession(await open(install), tool, () => argsFor(install)));
  const stdio = await through(({ env }) => overStdio(env));
  const http = await through(async ({ env }) => (await httpServer(env))());
  const cli = await onBoth((install) => asCommand(() => ["call", tool, JSON.stringify(argsFor(install))], install));
  const times = [stdio, http].map((costs) => pair(costs.map(({ ms }) => ms)));
  row(name, ...times, pair(cli), pair(stdio.map(({ MiB }) => MiB)));
}

head("Small / large", "ms");
for (const args of COMMANDS.filter(([name = ""]) => only.test(name)))
  row(`\`${args.slice(0, 2).join(" ")}\``, pair(await onBoth((install) => asCommand(() => args, install))));
process.exit();
