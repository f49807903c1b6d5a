// What a search of past work found, and how two results differ.
import * as z from "zod";
import { formatSeconds, lines, listSome, localTime, quote } from "../../base/text.ts";
import type { Comparison, Side } from "../../features/history/compare.ts";
import type { Span } from "../../features/history/dates.ts";
import type { Found } from "../../features/history/found.ts";
import { type Hit, MOST_COUNTED } from "../../features/history/search.ts";
import { shortId } from "../../features/runs/find.ts";
import { pathOnServer } from "../../features/runs/past.ts";
import type { Reply } from "../../services/context.ts";
import { describeDifference } from "./differences.ts";

const LISTED_DIFFERENCES = 30;

const texts = z.array(z.string());

export const foundData = z.object({
  results: z.array(
    z.object({
      prompt_id: z.string(),
      status: z.string(),
      created: z.string(),
      starred: z.boolean(),
      prompt: z.string(),
      models: texts,
      loras: texts,
      workflow_ref: z.string().optional(),
      error: z.string().optional(),
      files: z.array(z.object({ filename: z.string(), path: z.string().optional() })),
    }),
  ),
  total: z.int(),
  cursor: z.string().optional(),
  outside_dates: z.boolean(),
  complete: z.boolean(),
});

export const comparisonData = z.object({
  compared: texts,
  differences: z.array(z.looseObject({ change: z.string(), node: z.string() })).optional(),
});

function describeSpan({ from, to }: Span): string {
  const [first, last] = [from, to && to - 1].map((time) => time && localTime(time).replace(/ (00:00|23:59)$/, ""));
  if (first && first === last) return ` on ${first}`;
  return (first ? ` from ${first}` : "") + (last ? ` until ${last}` : "");
}

const stemOf = (name: string): string => quote(name.replace(/^.*[\\/]|\.\w+$/g, ""), 40);

/** A model is named only where it is not that of the line before. */
function describeHit(hit: Hit, index: number, hits: Hit[]): string {
  const { id, status, createdAt, prompt, models, loras, files, error } = hit;
  return [
    shortId(id),
    localTime(createdAt),
    hit.isStarred && "starred",
    status !== "succeeded" && status + (error ? ` (${quote(error, 80)})` : ""),
    prompt ? quote(prompt.replace(/\s+/g, " "), 80) : files[0] && `file ${quote(pathOnServer(files[0]))}`,
    models[0] && models[0] !== hits[index - 1]?.models[0] && `model ${stemOf(models[0])}`,
    loras.length && `lora ${listSome(loras.map(stemOf), 3)}`,
    files.length > 1 && `${files.length} files`,
  ]
    .filter(Boolean)
    .join(" ");
}

const atLeast = (count: number): string => `${count}${count === MOST_COUNTED ? " or more" : ""}`;

function headline({ total, span, isOutsideSpan, byStatus }: Found): string {
  if (byStatus) {
    const others = byStatus.filter(([, count]) => count).map(([status, count]) => `${atLeast(count)} ${status}`);
    return `Nothing with that status${describeSpan(span)}. Without the status, the query finds ${others.join(", ") || "nothing either"}. A call that was refused before it was queued leaves no run; comfyui_logs has ComfyUI's own errors.`;
  }
  if (total === 0) {
    return `Nothing found${describeSpan(span)}. Every word must match: try fewer, or model:, lora:, workflow:, file:, failed, starred, a date.`;
  }
  const count = `${atLeast(total)} found`;
  return `${isOutsideSpan ? `Nothing${describeSpan(span)}. ${count} at other times` : count + describeSpan(span)}, newest first:`;
}

export function describeFound(found: Found): Reply {
  const { hits, total, next, sheet, isComplete, outputFolder } = found;
  return {
    text: lines(
      headline(found),
      ...hits.map(describeHit),
      next && `For older ones, add cursor:${next} to the query.`,
      hits.length && "Each id works as a prompt_id, and as run:<id> for a workflow_ref or a media input.",
      !isComplete && "Not all past work is indexed yet. Search again to include more.",
      !total && !outputFolder && "ComfyUI's output folder was not searched: it was not found on this machine.",
    ),
    data: {
      results: hits.map((hit) => ({
        prompt_id: hit.id,
        status: hit.status,
        created: new Date(hit.createdAt).toISOString(),
        starred: hit.isStarred,
        prompt: hit.prompt,
        models: hit.models,
        loras: hit.loras,
        workflow_ref: hit.ref,
        error: hit.error,
        files: hit.files.map((file) => ({ filename: pathOnServer(file), path: file.path })),
      })),
      total,
      cursor: next,
      outside_dates: found.isOutsideSpan,
      complete: isComplete,
    } satisfies z.infer<typeof foundData>,
    images: sheet ? [sheet] : [],
  };
}

function describeSide({ name, picture, seconds }: Side): string {
  const details = [!picture && "no picture", seconds !== undefined && `took ${formatSeconds(seconds)}`].filter(Boolean);
  return quote(name) + (details.length ? ` (${details.join(", ")})` : "");
}

export function describeComparison({ sides, differences, sheet }: Comparison): Reply {
  const unknown = sides.filter(({ prompt }) => !prompt).map(({ name }) => quote(name));
  return {
    text: lines(
      `Left ${describeSide(sides[0])}, right ${describeSide(sides[1])}.`,
      !differences && `No values to compare: nothing here tells how ${unknown.join(" or ")} was made.`,
      differences?.length === 0 && "They ran with the same values.",
      differences?.length &&
        `Left -> right:\n${listSome(differences.map(describeDifference), LISTED_DIFFERENCES, "\n")}`,
    ),
    data: { compared: sides.map(({ name }) => name), differences },
    images: sheet ? [sheet] : [],
  };
}
