// Nodes such as GlobalSeed have the server overwrite other nodes' values, after we have sent them.
import { QUIRKS } from "../../../workflow/nodes/quirks.ts";
import type { Prepared } from "../../../workflow/parameters/index.ts";
import { overrideProblem } from "../../../workflow/parameters/requests.ts";
import { nameNode } from "../../../workflow/validate/graph.ts";

/** Refuses an override that would be overwritten, and names no seed that will be. */
export function withOverruled(job: Prepared): Prepared {
  const rulers = Object.entries(job.prompt).filter(([, node]) => QUIRKS.get(node.class_type)?.overrules);
  if (rulers.length === 0) return job;
  const rulerOf = (target: string): (typeof rulers)[number] | undefined => {
    // Their scripts do not look into subgraphs.
    const [, node, input = ""] = /^(\d+)\.(.+)$/.exec(target) ?? [];
    return rulers.find(([id, { class_type }]) => id !== node && QUIRKS.get(class_type)?.overrules?.includes(input));
  };
  const problems = job.applied.flatMap(({ key, targets }) => {
    const ruler = targets.map(rulerOf).find(Boolean);
    const fault =
      ruler && `would be overwritten on the server. ${nameNode(...ruler)} decides it: set that, or bypass it.`;
    return fault ? overrideProblem("ineffective_override", key, fault) : [];
  });
  return {
    ...job,
    problems: [...job.problems, ...problems],
    seeds: job.seeds.filter(({ target }) => !rulerOf(target)),
  };
}
