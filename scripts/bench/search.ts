// Searching the template gallery, with each result checked against the server.
import { EVERYDAY } from "../../test/library/everyday-requests.ts";
import { OBJECT_INFO, TEMPLATES } from "./support/corpus.ts";
import { head, mebibytes, median, row, timed } from "./support/measure.ts";
import { overStdio } from "./support/session.ts";
import { EXECUTABLE, freshHome, listening } from "./support/stage.ts";

const PROCESSES = 20;

const url =
  process.env.COMFYUI_TEST_URL ??
  (await listening([EXECUTABLE, "mock", "--object-info", OBJECT_INFO, "--templates", TEMPLATES], freshHome())).url;

const times = { first: [] as number[], second: [] as number[], later: [] as number[], again: [] as number[] };
const peaks: number[] = [];
for (let turn = 0; turn < PROCESSES; turn++) {
  // The requests are listed by subject, so each process gets ones that lie far apart.
  const [first, second, ...later] = EVERYDAY.filter((_, at) => at % PROCESSES === turn).map(([query]) => query);
  const session = await overStdio(freshHome({ COMFYUI_SERVER_URL: url }));
  const search = (query?: string): Promise<number> =>
    timed(() => session.call("comfyui_discover_workflows", { query }));
  times.first.push(await search(first));
  times.second.push(await search(second));
  for (const query of later) times.later.push(await search(query));
  times.again.push(await search(first));
  peaks.push(mebibytes(session.pid, "VmHWM"));
  await session.close();
}
const session = await overStdio(freshHome({ COMFYUI_SERVER_URL: url }));
const [, ...inOneProcess] = await Array.fromAsync(EVERYDAY, (_, at) => {
  const [query] = EVERYDAY[(at * 37) % EVERYDAY.length] ?? [];
  return timed(() => session.call("comfyui_discover_workflows", { query }));
});
head("Search", "Median", "Highest");
const report = (name: string, values: number[]): void => row(name, median(values), Math.max(...values));
report("The first of a new process, ms", times.first);
report("A new query straight after it, ms", times.second);
report("The next three, ms", times.later);
report(`${inOneProcess.length} new queries in one process, ms`, inOneProcess);
report("The first query again, ms", times.again);
report("Peak memory, MiB", peaks);
process.exit();
