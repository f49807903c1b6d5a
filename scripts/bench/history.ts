// Searching 100,000 runs, and indexing 10,000 pictures that were made without us.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseQuery } from "../../src/features/history/query.ts";
import { searchHistory } from "../../src/features/history/search.ts";
import { fillHistory, promptOf } from "./support/history.ts";
import { head, median, row, timed } from "./support/measure.ts";
import { overStdio } from "./support/session.ts";
import { type Env, EXECUTABLE, freshHome, listening } from "./support/stage.ts";

const [RUNS, PICTURES] = [100_000, 10_000];
const QUERIES = [
  "fox",
  "fox last week",
  "failed",
  "lora:ink",
  "model:base castle -lora:ink",
  "-fox",
  "starred golden",
  "golden light",
  "starred",
  "all",
];

function chunk(type: string, content: Uint8Array): Buffer {
  const framed = Buffer.concat([Buffer.alloc(4), Buffer.from(type), content, Buffer.alloc(4)]);
  framed.writeUInt32BE(content.length);
  framed.writeUInt32BE(Bun.hash.crc32(framed.subarray(4, -4)), framed.length - 4);
  return framed;
}

/** Only its metadata is real. The pixels are in as many chunks as a 1.5 MB picture has, so that walking it costs as much. */
function pictureOf(index: number): Buffer {
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("tEXt", Buffer.from(`prompt\0${JSON.stringify(promptOf(index))}`)),
    chunk("tEXt", Buffer.from(`workflow\0${" ".repeat(8000)}`)),
    ...Array.from({ length: 24 }, () => chunk("IDAT", Buffer.alloc(64))),
  ]);
}

async function throughTheTool(what: string, env: Env): Promise<void> {
  const session = await overStdio(env);
  const search = async (query: string): Promise<string> => (await session.call("comfyui_show_output", { query })).text;
  const indexing = await timed(async () => {
    while ((await search("nothing")).includes("Search again"));
  });
  row(`Indexing ${what}`, indexing, /^.* found/.exec(await search("all"))?.[0] ?? "");
  const times: number[] = [];
  for (const query of QUERIES) times.push(await timed(() => search(query)));
  row(`A call that searches ${what}, median`, median(times), "");
  await session.close();
}

const COMFYUI_SERVER_URL = (await listening([EXECUTABLE, "mock"], freshHome())).url;
const [COMFYUI_STATE_DIR, COMFYUI_ROOT] = [freshHome().HOME, freshHome().HOME];
const env = freshHome({ COMFYUI_SERVER_URL, COMFYUI_STATE_DIR });
const services = await fillHistory(env, RUNS);

head("History", "ms", "Result");
await throughTheTool("100,000 runs", env);
for (const query of QUERIES) {
  const search = (): number => searchHistory(parseQuery(query), {}, services).total;
  const times: number[] = [];
  for (let round = 0; round < 7; round++) times.push(await timed(search));
  row(`The search alone: ${query}`, median(times), `${search()} found`);
}

for (const name of ["custom_nodes", "output"]) mkdirSync(join(COMFYUI_ROOT, name));
for (let index = 0; index < PICTURES; index++) {
  writeFileSync(join(COMFYUI_ROOT, "output", `ComfyUI_${index}_.png`), pictureOf(index));
}
await throughTheTool("10,000 pictures", freshHome({ MOCK: "true", COMFYUI_ROOT }));
process.exit();
