// Each tool through each interface, and each command, on an install and on one ten times its size.
// The canvas tools need a browser, and have a part of their own. EASEL_ONLY is a pattern for the rows to run.
import { CALLS, type Call, COMMANDS } from "./support/calls.ts";
import { type Install, makeInstall } from "./support/install.ts";
import { figure, head, mebibytes, median, row, timed } from "./support/measure.ts";
import { httpServer, overStdio, type Session } from "./support/session.ts";
import { EXECUTABLE } from "./support/stage.ts";

const [WARM_UP, ROUNDS] = [1, 3];
const only = new RegExp(process.env.EASEL_ONLY ?? "");
const installs = [await makeInstall(0.1), await makeInstall(1)];

async function rounds(measure: () => Promise<number>): Promise<number> {
  const times: number[] = [];
  while (times.length < WARM_UP + ROUNDS) times.push(await measure());
  return median(times.slice(WARM_UP));
}

async function command(args: string[], { env }: Install): Promise<string> {
  const child = Bun.spawn([EXECUTABLE, ...args], { env, cwd: env.PWD, stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  if (code) throw new Error(`A command failed: ${stdout}${stderr}`);
  return stdout;
}

function timeOf(name: string, install: Install, call: Call): Promise<number> {
  return rounds(async () => {
    const args = (await CALLS[name]?.(install, call)) ?? {};
    return timed(() => call(name.replace(/,.*/, ""), args));
  });
}

async function inSession(name: string, install: Install, session: Session): Promise<{ ms: number; MiB: number }> {
  const ms = await timeOf(name, install, async (tool, args) => {
    const { isError, text } = await session.call(`comfyui_${tool}`, args);
    if (isError) throw new Error(`${tool} failed: ${text}`);
    return text;
  });
  const MiB = mebibytes(session.pid, "VmHWM");
  await session.close();
  return { ms, MiB };
}

const onBoth = <T>(measure: (install: Install) => Promise<T>): Promise<T[]> => Array.fromAsync(installs, measure);
const pair = (values: number[]): string => values.map(figure).join(" / ");

head("Small / large", "stdio, ms", "HTTP, ms", "`call`, ms", "Peak over stdio, MiB");
for (const name of Object.keys(CALLS).filter((name) => only.test(name))) {
  const stdio = await onBoth(async (install) => inSession(name, install, await overStdio(install.env)));
  const http = await onBoth(async (install) => inSession(name, install, await (await httpServer(install.env))()));
  const cli = await onBoth((install) =>
    timeOf(name, install, (tool, args) => command(["call", tool, JSON.stringify(args)], install)),
  );
  const times = [stdio, http].map((costs) => pair(costs.map(({ ms }) => ms)));
  row(name, ...times, pair(cli), pair(stdio.map(({ MiB }) => MiB)));
}

head("Small / large", "ms");
for (const args of COMMANDS.filter(([name = ""]) => only.test(name))) {
  const times = await onBoth((install) => rounds(() => timed(() => command(args, install))));
  row(`\`${args.slice(0, 2).join(" ")}\``, pair(times));
}
process.exit();
