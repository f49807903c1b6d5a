// Whether a name on the server still stands for a run's file. ComfyUI numbers files by what is in the folder, so a
// deleted file's name goes to the next job, while history and the cache go on reporting it for the old one.
import { hashIfReadable, sha256 } from "../../base/hash.ts";
import { stringifyJson } from "../../base/json.ts";
import { fileKey, type Job } from "../../services/comfy/job.ts";
import type { Services } from "../../services/context.ts";
import { Ledger } from "../../services/store/ledger.ts";
import type { Output, Run } from "../../services/store/run.ts";
import { isLink, type Prompt } from "../../workflow/prompt.ts";
import { upstreamOf } from "../../workflow/validate/graph.ts";
import { unwrap } from "../../workflow/validate/values.ts";

/** History comes with every job's whole workflow, so more of it is read only when less did not settle the matter. */
const LOOK_BACK = [8, 64, 256];

/** The server unwraps lists and reads `"20"` as a number. A prompt as it was sent must hash as its history does. */
function asHeld(given: unknown): unknown {
  const value = unwrap(given);
  const number = typeof value === "string" ? Number(value) : Number.NaN;
  return Number.isFinite(number) && String(number) === value ? number : value;
}

/**
 * A hash of all that a node's result depends on: values and wiring. The server's cache ignores node ids, so nodes are
 * numbered here in the order that their inputs' names lead to them.
 */
export function recipeOf(prompt: Prompt | undefined, node: string): string | undefined {
  if (!prompt) return undefined;
  const inputsOf = (id: string): [string, unknown][] =>
    Object.entries(prompt[id]?.inputs ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  const feeders = (_: unknown, id: string): string[] =>
    inputsOf(id).flatMap(([, value]) => (isLink(value) ? [value[0]] : []));
  const numbers = new Map(Array.from(upstreamOf(prompt, [node], feeders), (id, number) => [id, number]));
  const steps = Array.from(numbers.keys(), (id) => [
    prompt[id]?.class_type,
    inputsOf(id).map(([name, value]) =>
      isLink(value) ? [name, numbers.get(value[0]), value[1]] : [name, asHeld(value)],
    ),
  ]);
  return sha256(stringifyJson(steps)).slice(0, 16);
}

/** Reads the server's history at most once for any number of files. */
export class Origins {
  private readonly pages = new Map<number, Promise<Job[]>>();

  constructor(private readonly services: Services) {}

  /** The hash that this result had when it was first fetched, and a copy here that nobody has changed since. */
  async original(run: Run, file: Output): Promise<{ sha256?: string; path?: string }> {
    const written = new Ledger(this.services).writtenAs(run.server, file);
    const maker = file.isCached ? written.find(({ recipe }) => recipe === file.recipe) : undefined;
    const sha256 = file.sha256 ?? maker?.sha256;
    for (const { path } of written.filter((other) => sha256 && other.sha256 === sha256)) {
      if (path && (await hashIfReadable(path)) === sha256) return { sha256, path };
    }
    return { sha256 };
  }

  /** Whether the last job to write this name made something else. */
  async isReplaced(run: Run, file: Output): Promise<boolean> {
    // Comfy Cloud names a file by its content, and API v2 by its job.
    if (this.services.comfy.server.dialect !== "comfyui") return false;
    for (const count of LOOK_BACK) {
      const recent = await this.recent(count);
      for (const job of recent) {
        const written = job.files.find(
          (each) => fileKey(each) === fileKey(file) && !job.cachedNodes.includes(each.node),
        );
        if (written) return job.id !== run.jobId && recipeOf(job.prompt, written.node) !== file.recipe;
      }
      if (recent.length < count) break;
    }
    const [last] = new Ledger(this.services).writtenAs(run.server, file);
    return last !== undefined && last.run > run.number && last.recipe !== file.recipe;
  }

  private recent(count: number): Promise<Job[]> {
    const page = this.pages.get(count) ?? this.services.comfy.jobs.recent(count);
    this.pages.set(count, page);
    return page;
  }
}
