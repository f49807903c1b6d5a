// Today's product, on the files of version 0.1.0.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { easel, mockComfy, scratchEnv } from "../support/easel.ts";
import { scratch } from "../support/scratch.ts";
import { bytesOf, SERVER, unpack } from "./fixture.ts";
import stored from "./stored.json" with { type: "json" };

export const { ids, queued, versions } = stored;

/** The stored output whose path ends in this. */
export function output(ending) {
  return bytesOf(Object.entries(stored.files).find(([name]) => name.endsWith(ending))[1]);
}

/** The prompt_id of each run of a stored sweep. */
export function runsOf(sweep) {
  return JSON.parse(stored.files[`{{home}}/state/v1/sweeps/${sweep}.json`].text).cells.map((cell) => cell.prompt_id);
}

/** ComfyUI has restarted since, and knows none of the jobs. Its address comes from settings.env alone. */
export async function upgraded({ root = scratch(), python, env: more, caller } = {}) {
  const mock = await mockComfy(SERVER);
  mock.userData.write("workflows/mine.json", versions.server.at(-1));
  const env = scratchEnv(undefined, more);
  mkdirSync(join(env.HOME, "Мои фото"));
  unpack(stored.files, { home: env.HOME, url: mock.url, root, python });
  return { ...(await easel(undefined, env, caller)), mock };
}
