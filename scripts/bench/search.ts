// Searching the template gallery, with each result checked against the server.
import { OBJECT_INFO, TEMPLATES } from "./support/corpus.ts";
import { head, median, row, timed } from "./support/measure.ts";
import { overStdio } from "./support/session.ts";
import { EXECUTABLE, freshHome, listening } from "./support/stage.ts";

const QUERIES = ["animate a photo", "text to image", "upscale", "a song", "remove the background", "wan", "3d", "edit"];
const LATER = [
  "a lighthouse in a storm",
  "make her hair red in this photo",
  "a clip of a running horse",
  "this object from the back",
  "the same character across several scenes",
  "flux",
  "make this portrait talk",
  "a depth map",
  "describe this picture",
];
/** About as long as a person takes to ask for something else. The gallery is checked meanwhile. */
const PAUSE_MS = 10_000;

const { url } = await listening(
  [EXECUTABLE, "mock", "--object-info", OBJECT_INFO, "--templates", TEMPLATES],
  freshHome(),
);
const times = { cold: [] as number[], other: [] as number[], later: [] as number[], again: [] as number[] };
for (const [index, query] of QUERIES.entries()) {
  const session = await overStdio(freshHome({ COMFYUI_SERVER_URL: url }));
  const search = (words?: string): Promise<number> =>
    timed(() => session.call("comfyui_discover_workflows", { query: words }));
  times.cold.push(await search(query));
  times.other.push(await search(QUERIES.at(index - 1)));
  for (let round = 0; round < 5; round++) times.again.push(await search(query));
  if (index === 0) {
    await Bun.sleep(PAUSE_MS);
    for (const later of LATER) times.later.push(await search(later));
  }
  await session.close();
}
head("Search", "Median, ms", "Slowest, ms");
row("The first of a new process", median(times.cold), Math.max(...times.cold));
row("A new query straight after it", median(times.other), Math.max(...times.other));
row(`A new query ${PAUSE_MS / 1000} s later`, median(times.later), Math.max(...times.later));
row("The same query again", median(times.again), Math.max(...times.again));
process.exit();
