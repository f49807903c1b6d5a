// Searching the template gallery, with each result checked against the server.
import { OBJECT_INFO, TEMPLATES } from "./support/corpus.ts";
import { head, median, row, timed } from "./support/measure.ts";
import { overStdio } from "./support/session.ts";
import { EXECUTABLE, freshHome, listening } from "./support/stage.ts";

const QUERIES = ["animate a photo", "text to image", "upscale", "a song", "remove the background", "wan", "3d", "edit"];

const { url } = await listening(
  [EXECUTABLE, "mock", "--object-info", OBJECT_INFO, "--templates", TEMPLATES],
  freshHome(),
);
const times = { cold: [] as number[], other: [] as number[], again: [] as number[] };
for (const [index, query] of QUERIES.entries()) {
  const session = await overStdio(freshHome({ COMFYUI_SERVER_URL: url }));
  const search = (words?: string): Promise<number> =>
    timed(() => session.call("comfyui_discover_workflows", { query: words }));
  times.cold.push(await search(query));
  times.other.push(await search(QUERIES.at(index - 1)));
  for (let round = 0; round < 5; round++) times.again.push(await search(query));
  await session.close();
}
head("Search", "Median, ms", "Slowest, ms");
row("The first of a new process", median(times.cold), Math.max(...times.cold));
row("Another query, whose results are not yet checked", median(times.other), Math.max(...times.other));
row("Warm", median(times.again), Math.max(...times.again));
process.exit();
