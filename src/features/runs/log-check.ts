// Reading a finished job's part of ComfyUI's log.
import { poll } from "../../base/async.ts";
import { redact } from "../../base/secrets.ts";
import type { Job } from "../../services/comfy/job.ts";
import { type LogLine, linesOf } from "../../services/comfy/log.ts";
import type { Services } from "../../services/context.ts";
import type { Finding } from "../../services/store/run.ts";
import { findingsIn } from "./findings.ts";
import { recipeOf } from "./origin.ts";

/** Below this, asking for the log as well would be a large part of the job's time. */
const QUICK_SECONDS = 0.25;
const REMEMBERED = 200;

/** The socket carries all that is logged, with its node. Only the route has what nodes merely print, and others' jobs. */
export async function findingsOf(job: Job, services: Services): Promise<Finding[]> {
  const { comfy } = services;
  const live = comfy.tracker.of(job.id);
  const prompt = job.prompt ?? {};
  // ComfyUI's own nodes print nothing of note in a quick job.
  const isEnough = live.log && live.ended && live.isCore && (job.seconds ?? 0) < QUICK_SECONDS;
  const asked =
    isEnough || comfy.server.dialect !== "comfyui" ? [] : findingsIn(await askForLog(job, services), prompt);
  const heard = findingsIn(live.log ?? [], prompt);
  const found = [...heard, ...asked.filter(({ code }) => !heard.some((other) => other.code === code))];
  live.log = undefined;
  const known = knownFindings(services);
  const isNan = ({ code }: { code: string }): boolean => code === "nan";
  // Python warns of NaN values only once. Looking for them takes a download, so only a server that has warned is looked at.
  if (known.some(isNan) && !found.some(isNan))
    found.push(...(await (await import("./black.ts")).blackPictures(job, services).catch(() => [])));
  return withRepeats(found, known, job, services);
}

interface Known {
  rowid: number;
  code: string;
  recipes: [type: string, recipe: string][];
  line: string;
  count: number;
}

function knownFindings({ state, comfy }: Services): Known[] {
  const sql = "SELECT rowid, * FROM findings WHERE server = ? ORDER BY rowid DESC";
  return state.database
    .all<Omit<Known, "recipes"> & { recipes: string }>(sql, comfy.server.key)
    .map((row) => ({ ...row, recipes: JSON.parse(row.recipes) as Known["recipes"] }));
}

/** A job's last line is written just after its history. A proxy may hide the log, which fails no run. */
async function askForLog(job: Job, { comfy }: Services): Promise<LogLine[]> {
  const look = async (): Promise<LogLine[] | undefined> => {
    const entries = await comfy.logEntries();
    return entries ? linesOf(job, entries) : [];
  };
  return (await poll(look, { everyMs: 25, timeoutMs: 100 }).catch(() => undefined)) ?? [];
}

/** A node that the cache answers for logs nothing, so findings are kept by what their nodes were made from. */
function withRepeats(
  found: Finding[],
  known: Known[],
  { prompt = {}, cachedNodes, state }: Job,
  services: Services,
): Finding[] {
  const { database } = services.state;
  const server = services.comfy.server.key;
  const classes = new Set(known.flatMap(({ recipes }) => recipes.map(([type]) => type)));
  const alike = Object.entries(prompt).filter(([, node]) => classes.has(node.class_type));
  const nodeByRecipe = new Map(alike.map(([id]) => [recipeOf(prompt, id), id]));
  const repeats: Finding[] = [];
  for (const [index, { rowid, code, recipes, line, count }] of known.entries()) {
    const nodes = recipes.map(([, recipe]) => nodeByRecipe.get(recipe) ?? "");
    const isCached = nodes.every((id) => cachedNodes.includes(id));
    const hasRunAgain = state === "succeeded" && nodes.every((id) => id && !cachedNodes.includes(id));
    if (hasRunAgain || index >= REMEMBERED) database.run("DELETE FROM findings WHERE rowid = ?", rowid);
    if (isCached && !found.some((own) => own.code === code))
      repeats.push({ code, nodes, line, count, isRepeated: true });
  }
  for (const { code, nodes, line = "", count } of found.filter(({ nodes }) => nodes.length > 0)) {
    const recipes = JSON.stringify(nodes.map((id) => [prompt[id]?.class_type, recipeOf(prompt, id)]));
    const hidden = redact(line, services.settings);
    database.run("INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?, ?)", server, code, recipes, hidden, count);
  }
  return [...found, ...repeats];
}
