// `apply_manifest`: one plan for all that is lacking, one consent, and a check that the workflow can then run.

import { explain } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { stringifyJson } from "../../base/json.ts";
import { formatBytes, lines, listSome } from "../../base/text.ts";
import { installBar, requireConsent } from "../../services/consent/consent.ts";
import type { Context, Reply } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import { runningId, startTask, waitForTask } from "../../services/work/tasks.ts";
import { prepare } from "../../workflow/parameters/index.ts";
import { restartComfy } from "../install/process/restart.ts";
import { withLoaded } from "../library/load.ts";
import { RESUMABLE } from "../models/download/transfer.ts";
import { describeInactive, describeManualNeeds, listLine, modelPath, named, totalSize } from "../needs/describe.ts";
import { lackingModels, lackingPacks, type Needs } from "../needs/find.ts";
import { packLabel } from "../needs/node-packs.ts";
import { describeItem, type Item } from "./item.ts";
import { fetchModels, type ModelPlan, planModels } from "./models.ts";
import { type NodePackPlan, planNodePacks } from "./node-packs.ts";
import { needsOf, type Subject } from "./subject.ts";

const RESTART_SECONDS = 180;
const ITEMS_SHOWN = 40;

export interface ApplyOptions {
  packsOnly?: boolean;
  /** Also what only switched-off nodes lack. */
  include_inactive?: boolean;
  dry_run?: boolean;
  confirm?: string;
  timeout?: number;
}

interface Plan {
  subject: Subject;
  needs: Needs;
  packs: NodePackPlan;
  models: ModelPlan;
  items: Item[];
  /** A pack is about to be installed, or is installed and its nodes have not loaded. */
  restart: boolean;
}

async function makePlan(subject: Subject, options: ApplyOptions, context: Context): Promise<Plan> {
  const found = await needsOf(subject, context);
  const needs = options.packsOnly ? { ...found, models: [], inputs: [] } : found;
  const lacking = lackingPacks(needs, options.include_inactive);
  const packs = await planNodePacks(lacking, context);
  const isUnloaded = lacking.some(({ types }, at) => types.length && packs.items[at]?.state === "present");
  const restart = packs.install !== undefined || isUnloaded;
  const models = await planModels(lackingModels(needs, options.include_inactive), restart, context);
  const present = (kind: Item["kind"], names: string[]): Item[] =>
    names.map((name) => ({ kind, name, state: "present" }));
  const packages = [...(subject.manifest?.pip ?? []), ...(subject.manifest?.apt ?? [])];
  const items = [
    ...packs.items,
    ...models.items,
    ...present("pack", needs.packs.filter(({ state }) => state === "installed").map(packLabel)),
    ...present("model", needs.models.filter((model) => model.present && !model.inactive).map(modelPath)),
    ...packages.map(
      (name): Item => ({ kind: "package", name: named(name), state: "unresolved", detail: "Install it yourself." }),
    ),
  ];
  return { subject, needs, packs, models, items, restart };
}

function describeItems(items: Item[]): string {
  const { present = [], rest = [] } = Object.groupBy(items, ({ state }) => (state === "present" ? "present" : "rest"));
  return lines(
    listSome(rest.map(describeItem), ITEMS_SHOWN, "\n"),
    listLine(
      "Already present",
      present.map(({ name }) => name),
    ),
  );
}

/** The totals come first, since a long plan may be shown cut short. */
function describePlan({ subject, packs, models, items, restart }: Plan): string {
  const count = (n: number, what: string): string => `${n} ${what}${n === 1 ? "" : "s"}`;
  const planned = packs.items.filter(({ state }) => state === "planned").length;
  const room = models.free === undefined ? "" : `; ${formatBytes(models.free)} free`;
  const size = totalSize(models.downloads.map(({ item }) => item.size));
  const steps = [
    planned && `install ${count(planned, "node pack")}`,
    restart && "restart ComfyUI unless it has jobs",
    models.downloads.length && `download ${count(models.downloads.length, "model")} (${size}${room})`,
  ].filter(Boolean);
  return lines(
    `Plan for ${subject.title}: ${steps.join(", ") || "nothing can be done from here"}.`,
    describeItems(items),
    packs.text,
  );
}

/** A job of the user's is never lost to a restart that the plan did not foresee. */
async function tryRestart(context: Context): Promise<string> {
  try {
    const queue = await context.comfy.http.json<Record<string, unknown[]>>("/api/queue");
    if (queue.queue_running?.length || queue.queue_pending?.length)
      return "ComfyUI has jobs, so it was not restarted. Repeat this call once they are done.";
    context.progress({ message: "restarting ComfyUI" });
    const { text, isError } = await restartComfy(context, { timeout: RESTART_SECONDS });
    return isError ? `The restart failed. ${text}` : "ComfyUI was restarted.";
  } catch (error) {
    context.signal.throwIfAborted();
    return `ComfyUI was not restarted. ${explain(error)}`;
  }
}

async function preflightOf(opened: Opened, context: Context): Promise<string[]> {
  context.comfy.catalogue.forget();
  const { problems } = await withLoaded(
    opened,
    context,
    ({ document, catalogue }) => prepare(document, catalogue, { overrides: {}, seeds: "keep" }),
    () => false,
  );
  return problems.map(({ message }) => message);
}

/** How each item ended, and whether the workflow can now run. */
async function conclude(
  plan: Plan,
  { packsOnly, include_inactive }: ApplyOptions,
  restarted: string,
  context: Context,
): Promise<Reply> {
  const { subject, items, needs } = plan;
  const problems = subject.opened
    ? await preflightOf(subject.opened, context).catch((error) => [explain(error)])
    : undefined;
  const types = needs.packs.flatMap((pack) =>
    plan.restart && pack.state === "missing" && !pack.inactive ? pack.types : [],
  );
  const loaded = await context.comfy.catalogue.of(types).catch(() => undefined);
  const unloaded = loaded ? types.filter((type) => !loaded.has(type)) : types;
  const isWhole = items.every(({ state }) => state === "installed" || state === "present");
  // An input file is the caller's to give at each run, and models are not asked of `install_deps`.
  const isReady = packsOnly
    ? !unloaded.length && !needs.update && !needs.unresolved.some((type) => needs.missingTypes.includes(type))
    : (problems?.length ?? 0) <= needs.inputs.length && !unloaded.length;
  const verdict = problems?.length
    ? `It cannot run yet:\n${listSome(
        problems.map((problem) => `- ${problem}`),
        5,
        "\n",
      )}`
    : problems && "It passes preflight: run it with comfyui_workflow_run.";
  return {
    text: lines(
      `${isWhole && isReady ? "Done" : "Not complete"}: ${subject.title}.`,
      describeItems(items),
      restarted,
      unloaded.length &&
        restarted === "ComfyUI was restarted." &&
        `Still not loaded: ${listSome(unloaded.map(named), 5)}. comfyui_logs shows a failed import; or the pack needs updating.`,
      describeManualNeeds(needs),
      !include_inactive && describeInactive(needs),
      verdict,
    ),
    data: { state: isWhole && isReady ? "done" : "incomplete", items, unresolved: needs.unresolved, problems },
    isError: !(isWhole && isReady),
  };
}

async function carryOut(plan: Plan, options: ApplyOptions, context: Context): Promise<Reply> {
  await plan.packs.install?.(context);
  // Before the models, since a pack may add the folder or the format that one needs.
  const hasNewCode = plan.packs.items.some(({ state }) => state === "installed" || state === "present");
  const restarted = plan.restart && hasNewCode ? await tryRestart(context) : "";
  await fetchModels(plan.models, context);
  return conclude(plan, options, restarted, context);
}

export async function applyManifest(subject: Subject, options: ApplyOptions, context: Context): Promise<Reply> {
  const { packsOnly, include_inactive } = options;
  const identity = [subject.manifest, subject.opened?.file, context.comfy.http.url, packsOnly, include_inactive];
  const task = {
    tool: "apply_manifest",
    ifCancelled: RESUMABLE,
    title: `${subject.title} (${sha256(stringifyJson(identity)).slice(0, 6)})`,
  };
  const running = !options.dry_run && (await runningId(task, context));
  if (running) return waitForTask(running, context, options.timeout);

  const plan = await makePlan(subject, options, context);
  const { needs, packs, models, items, restart } = plan;
  if (!restart && models.downloads.length === 0) {
    const reply = await conclude(plan, options, "", context);
    return options.dry_run
      ? { ...reply, text: lines("Dry run; a real one would install nothing either.", reply.text), isError: false }
      : reply;
  }
  const text = describePlan(plan);
  if (options.dry_run) {
    const bytes = models.downloads.reduce((sum, { item }) => sum + (item.size ?? 0), 0);
    return {
      text: lines(text, describeManualNeeds(needs), !include_inactive && describeInactive(needs)),
      data: { state: "planned", items, bytes, free: models.free, restart, unresolved: needs.unresolved },
    };
  }
  const files = models.downloads.map(({ download: { folder, name, remote } }) => [
    folder,
    name,
    remote.url.href,
    remote.sha256,
    remote.size,
  ]);
  const agreed = [
    context.comfy.http.url,
    packs.items.filter(({ state }) => state === "planned"),
    packs.subject,
    files,
    restart,
  ];
  await requireConsent(
    context,
    { text, subject: agreed, tokenBarred: packs.install && installBar(context) },
    options.confirm,
  );
  return startTask(task, context, (inner) => carryOut(plan, options, inner), options.timeout);
}
