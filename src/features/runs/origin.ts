// Which job wrote the file that a name on the server stands for now. ComfyUI numbers files by what is in the folder,
// so a deleted file's name goes to the next job, while history and the cache go on reporting it for the old one.

import { stringifyJson } from "../../base/json.ts";
import type { Comfy } from "../../services/comfy/index.ts";
import type { Job, ServerFile } from "../../services/comfy/job.ts";
import { isLink } from "../../workflow/prompt.ts";
import { upstreamOf } from "../../workflow/validate/graph.ts";

/** History comes with every job's whole workflow, so more of it is read only when less did not settle the matter. */
const LOOK_BACK = [8, 64, 256];

type JobFile = ServerFile & { node: string };

export interface Origin {
  /** The job that made this result: an earlier one, if it came from the cache. */
  maker?: Job;
  /** The name now belongs to a different result. */
  replaced: boolean;
}

export const isSameFile = (a: ServerFile, b: ServerFile): boolean =>
  a.filename === b.filename && a.subfolder === b.subfolder && a.type === b.type;

/** All that a node's result depends on. Ids are left out, as the server's cache leaves them out. */
function recipeOf({ prompt = {} }: Job, node: string): string {
  const steps = Array.from(upstreamOf(prompt, [node]), (id) => {
    const values = Object.entries(prompt[id]?.inputs ?? {}).filter(([, value]) => !isLink(value));
    return stringifyJson([prompt[id]?.class_type, values.sort(([a], [b]) => (a < b ? -1 : 1))]);
  });
  return steps.sort().join();
}

/** Reads the server's history at most once for any number of files. */
export class Origins {
  private readonly pages = new Map<number, Promise<Job[]>>();

  constructor(private readonly comfy: Comfy) {}

  async of(job: Job, file: JobFile): Promise<Origin> {
    let replaced = false;
    // Comfy Cloud names a file by its content.
    for (const count of this.comfy.http.isCloud ? [] : LOOK_BACK) {
      const recent = await this.recent(count);
      for (const other of recent) {
        const written = other.files.find((each) => isSameFile(each, file) && !other.cachedOutputs.includes(each.node));
        if (!written) continue;
        if (other.id === job.id || recipeOf(other, written.node) === recipeOf(job, file.node)) {
          return { maker: other, replaced };
        }
        replaced = true;
      }
      if (recent.length < count) break;
    }
    return { replaced };
  }

  private recent(count: number): Promise<Job[]> {
    const page = this.pages.get(count) ?? this.comfy.jobs.recent(count);
    this.pages.set(count, page);
    return page;
  }
}
