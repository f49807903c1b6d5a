// How a run or a sweep went, for a reader and for a program.

import { basename, dirname } from "node:path";
import * as z from "zod";
import { formatSeconds, lines, listSome, quote } from "../../base/text.ts";
import { unsavedFiles } from "../../features/runs/collect.ts";
import { SHOWN_TEXT } from "../../features/runs/fileless.ts";
import { COPY_ONLY } from "../../features/runs/folders.ts";
import { progressOf, type Standing } from "../../features/runs/follow.ts";
import type { Previews } from "../../features/runs/previews.ts";
import { runStatusOf } from "../../features/runs/status.ts";
import { labelsOf } from "../../features/runs/sweep/labels.ts";
import type { Result, Unfinished } from "../../features/runs/wait.ts";
import { kindOfName } from "../../media/kind.ts";
import type { Reply } from "../../services/context.ts";
import type { FileProblem, Output, Run } from "../../services/store/run.ts";
import { describeFindings, describeShortfalls, findingsShape } from "./findings.ts";
import { timingShape, withTiming } from "./timing.ts";

const LISTED_OUTPUTS = 20;

const imageRef = z.object({
  node: z.string(),
  filename: z.string(),
  subfolder: z.string(),
  source_type: z.string(),
  path: z.string().optional(),
  problem: z.string().optional(),
});
const filesAndTexts = {
  ...findingsShape,
  image_refs: z.array(imageRef).optional(),
  texts: z.array(z.object({ node: z.string(), text: z.string() })).optional(),
};

export const resultData = z.object({
  prompt_id: z.string(),
  status: z.enum([
    ...(["preparing", "queued", "pending", "running", "saving", "unreachable"] as const),
    ...(["succeeded", "incomplete", "empty", "unsaved", "failed", "cancelled", "unknown"] as const),
  ]),
  seconds: z.number().optional(),
  error: z
    .object({
      node: z.string().optional(),
      nodeType: z.string().optional(),
      type: z.string().optional(),
      message: z.string(),
    })
    .optional(),
  ...filesAndTexts,
  ...timingShape,
  sheet: z.string().optional(),
  runs: z
    .array(
      z.object({
        prompt_id: z.string(),
        values: z.record(z.string(), z.unknown()),
        status: z.string(),
        ...filesAndTexts,
      }),
    )
    .optional(),
});

const FILE_PROBLEMS: Record<FileProblem["code"], string> = {
  gone: "no longer on the server",
  replaced: "deleted from the server, which has given its name to another job's file",
  unsaved: "not saved",
};

const describeProblem = (problem?: FileProblem): string | undefined =>
  problem && FILE_PROBLEMS[problem.code] + (problem.detail ? `: ${problem.detail}` : "");

function imageRefOf({ node, filename, subfolder, type, path, problem }: Output): z.infer<typeof imageRef> {
  return { node, filename, subfolder, path, problem: describeProblem(problem), source_type: type };
}

export function describeResult(result: Result): Reply {
  if (result.kind === "unfinished") return describeUnfinished(result);
  if (result.kind === "sweep") return describeSweep(result);
  if (result.kind === "run")
    return withTiming(
      (result.run.state === "lost" ? describeLost : describeRun)(result.run, result.previews),
      result.timing,
    );
  return {
    text: `ComfyUI does not know prompt_id ${result.id}. It was cancelled before it started, lost in a restart, or never sent.`,
    data: { prompt_id: result.id, status: "unknown", image_refs: [] },
    isError: true,
  };
}

/** `predicate` completes a sentence that begins with the id. */
export function toWaitFor(id: string, status: string, predicate: string): Reply {
  return {
    text: `prompt_id ${id} ${predicate} Call comfyui_wait_for_workflow for the result.`,
    data: { prompt_id: id, status },
  };
}

function predicateOf(standing: Standing): string {
  if (standing.status === "unreachable") return `cannot be seen. ${standing.reason}`;
  if (standing.status === "saving") return "has ended, and its files are still being copied here.";
  if (standing.status === "preparing") return "is not queued yet: it is still being checked, or its inputs uploaded.";
  return `is ${progressOf(standing).message}.`;
}

function describeUnfinished({ id, standing, place }: Unfinished): Reply {
  const hasGivenUp = standing.status === "unreachable" && standing.hasGivenUp;
  const where = place ? `is at run ${place.number} of ${place.of}, which ` : "";
  const status = place && !hasGivenUp && standing.status !== "saving" ? "running" : standing.status;
  return { ...toWaitFor(id, status, where + predicateOf(standing)), ...(hasGivenUp && { isError: true }) };
}

function describeRun(run: Run, previews: Previews): Reply {
  const { id, files, outcome } = run;
  const { seconds, error, texts = [] } = outcome;
  const status = runStatusOf(run);
  const cachedNodes = [...new Set(files.filter((file) => file.isCached).map((file) => file.node))];
  const cached = new Set([
    ...cachedNodes,
    ...texts.map(({ node }) => node).filter((node) => outcome.cachedNodes?.includes(node)),
  ]);
  return {
    text: lines(
      `${headline(run)}. prompt_id ${id}`,
      describeFindings(run),
      describeFiles(files),
      listSome(
        texts.map(({ node, text }) => `- text from node ${node}: ${quote(text, SHOWN_TEXT.characters)}`),
        SHOWN_TEXT.pieces,
        "\n",
      ),
      cached.size &&
        `Cached: nothing changed for node ${listSome([...cached])}, so ComfyUI gave an earlier run's result. Pass seed "random" for a new one.`,
      files.some(({ filename }) => ["video", "audio"].includes(kindOfName(filename))) &&
        "comfyui_show_output gives a video's frames or a sound's length.",
      status === "empty" &&
        "It needs a node that saves or previews. A node that writes a file without telling ComfyUI has left it on the server, and a picture sent over the socket reaches only the process that queued the job.",
      describePreviews(previews),
    ),
    data: {
      prompt_id: id,
      status,
      seconds,
      error,
      image_refs: files.map(imageRefOf),
      texts,
      findings: outcome.findings,
    },
    images: previews.images,
    isError: status !== "succeeded",
  };
}

export function headline(run: Run): string {
  const { seconds } = run.outcome;
  const unsaved = unsavedFiles(run).length;
  if (run.state === "cancelled") return "Cancelled";
  if (run.state !== "succeeded") return `Failed${describeFailure(run, 600)}. comfyui_logs has the traceback`;
  if (unsaved) return `It ran, but ${unsaved} of its files could not be saved`;
  if (runStatusOf(run) === "empty") return "It ran, but gave no file or text";
  if (runStatusOf(run) === "incomplete") return `It ran, but ${describeShortfalls(run)}`;
  return `Done${seconds === undefined ? "" : ` in ${formatSeconds(seconds)}`}`;
}

function describeFailure({ outcome: { error } }: Run, max: number): string {
  const where = error?.node ? ` at node ${error.node} (${error.nodeType})` : "";
  return error ? `${where}: ${quote([error.type, error.message].filter(Boolean).join(": "), max)}` : "";
}

function describeLost({ id, files }: Run, previews: Previews): Reply {
  if (files.length === 0) return describeResult({ kind: "unknown", id });
  const head = `ComfyUI no longer knows prompt_id ${id}, but these of its files were copied here.`;
  return {
    text: lines(head, describeFiles(files), describePreviews(previews)),
    data: { prompt_id: id, status: "unknown", image_refs: files.map(imageRefOf) },
    images: previews.images,
  };
}

function describeFiles(files: Output[]): string {
  const path = files.find((file) => file.path)?.path;
  return lines(path && `Saved in ${dirname(path)}`, listSome(files.map(describeFile), LISTED_OUTPUTS, "\n"));
}

function describeFile({ filename, subfolder, type, path, problem }: Output): string {
  const details = [
    type !== "output" && type !== COPY_ONLY && `source_type ${type}`,
    subfolder && `subfolder ${quote(subfolder)}`,
    path && basename(path) !== filename && `saved as ${quote(basename(path))}`,
    describeProblem(problem),
  ].filter(Boolean);
  return `- ${quote(filename, 255)}${details.length ? ` (${details.join("; ")})` : ""}`;
}

/** A preview is scaled, and a crop is asked for in the original's pixels. */
function describePreviews({ images, failures }: Previews): string {
  const sizes = new Set(images.map(({ width, height }) => `${width}x${height}`));
  return lines(
    sizes.size && `Pixels: ${[...sizes].join(", ")}`,
    ...failures.map(({ filename, reason }) => `No preview of ${quote(filename, 255)}: ${reason}`),
  );
}

function describeSweep({ id, runs, sheet }: Result & { kind: "sweep" }): Reply {
  const labels = labelsOf(runs.map(({ request }) => request.varied ?? {}));
  const copy = runs.flatMap((run) => run.files).find((file) => file.path)?.path;
  const chosen = runs[0]?.request.saveAs?.folder;
  const { succeeded = [], unknown = [], incomplete = [] } = Object.groupBy(runs, runStatusOf);
  const flawed = runs.length - succeeded.length - unknown.length;
  const status =
    flawed > incomplete.length ? "failed" : flawed ? "incomplete" : unknown.length ? "unknown" : "succeeded";
  const forgotten = unknown.length ? `; ${unknown.length} saved files, but ComfyUI has forgotten how they ended` : "";
  return {
    text: lines(
      `${succeeded.length} of ${runs.length} runs done${incomplete.length ? `, ${incomplete.length} incomplete` : ""}${forgotten}. prompt_id ${id}`,
      chosen && `Saved in ${chosen}`,
      !chosen &&
        copy &&
        `Saved in ${dirname(dirname(copy))}, a folder for each prompt_id${sheet.path ? `; ${id} has sheet.jpg` : ""}`,
      ...runs.map((run, index) => describeCell(run, labels[index] ?? [])),
      ...new Set(runs.map(describeShortfalls).map((words) => words && `Incomplete: ${words}.`)),
      ...runs
        .filter((run) => run.outcome.findings)
        .slice(0, 1)
        .map(describeFindings),
      sheet.problem && `The sheet: ${sheet.problem}`,
    ),
    data: {
      prompt_id: id,
      status,
      sheet: sheet.path,
      runs: runs.map((run) => ({
        prompt_id: run.id,
        values: run.request.varied ?? {},
        status: runStatusOf(run),
        image_refs: run.files.map(imageRefOf),
        texts: run.outcome.texts,
        findings: run.outcome.findings,
      })),
    },
    images: sheet.picture ? [sheet.picture] : [],
    isError: flawed > 0,
  };
}

function describeCell(run: Run, label: string[]): string {
  const { id, files, outcome } = run;
  const status = runStatusOf(run);
  const parts = [
    status !== "succeeded" && status + describeFailure(run, 120),
    files[0] && quote(basename(files[0].path ?? files[0].filename)) + (files.length > 1 ? ` +${files.length - 1}` : ""),
    describeProblem(files.find((file) => file.problem)?.problem),
    outcome.texts?.[0] && quote(outcome.texts[0].text, 120),
  ];
  return [`${label.join(" ")}: ${id}`, ...parts].filter(Boolean).join(" ");
}
