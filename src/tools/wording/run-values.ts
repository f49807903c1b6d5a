// The values that a run was given.

import * as z from "zod";
import { lines, listSome, quote } from "../../base/text.ts";
import { secretsThatRun } from "../../features/runs/embedded.ts";
import type { PlannedJob, RunPlan } from "../../features/runs/plan.ts";

export const valuesShape = {
  applied: z.array(z.object({ key: z.string(), value: z.unknown(), targets: z.array(z.string()) })).optional(),
  seeds: z.array(z.object({ target: z.string(), value: z.unknown() })).optional(),
};

/** What all the jobs have in common. A sweep's labels say the rest. */
export function describeValues({ jobs, request, catalogue }: RunPlan): string {
  const [{ applied, seeds, prompt }] = jobs;
  const secrets = new Set(secretsThatRun(prompt, catalogue).map(({ node, input }) => `${node}.${input}`));
  const set = applied
    .filter(({ key, value }) => !Object.hasOwn(request.sweep ?? {}, key) && isShared(jobs, key, value))
    .map(({ key, value, targets }) => `${key}=${quote(value, 40)} (${listSome(targets, 3)})`);
  const shared = seeds.filter(({ target, value }) =>
    jobs.every((job) => job.seeds.some((seed) => seed.target === target && seed.value === value)),
  );
  return lines(
    set.length && `Set: ${set.join(", ")}`,
    shared.length && `Seeds: ${listSome(shared.map(({ target, value }) => `${target}=${value}`))}`,
    secrets.size &&
      `ComfyUI embeds the credential in ${listSome([...secrets], 3)} in the files that it saves, unless started with --disable-metadata. Warn the user before they share one.`,
    listSome([...new Set(jobs.flatMap((job) => job.notes.map(({ message }) => message)))], 8, "\n"),
  );
}

/** A swept aspect ratio comes out as a width and a height that differ from job to job. */
function isShared(jobs: PlannedJob[], key: string, value: unknown): boolean {
  return jobs.every((job) => job.applied.some((other) => other.key === key && quote(other.value) === quote(value)));
}
