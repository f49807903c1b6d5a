// Carrying a plan out, and checking that the workflow can then run.

import { explain, Refusal } from "../../base/errors.ts";
import type { Context } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import { prepare } from "../../workflow/parameters/index.ts";
import { leavesWork, type NodePackStep } from "../install/node-pack/steps.ts";
import { restartComfy } from "../install/process/restart.ts";
import { withLoaded } from "../library/load.ts";
import type { Needs } from "../needs/find.ts";
import type { MemoryAdvice } from "../needs/memory.ts";
import type { Item } from "./item.ts";
import { fetchModels } from "./models.ts";
import { awaitsRestart, type Installer } from "./node-packs/entry.ts";
import { digestOf, makePlan, type Plan, type ProvisionRequest } from "./plan.ts";

const RESTART_SECONDS = 180;

interface Report {
  title: string;
  includeInactive?: boolean;
  needs: Needs;
  items: Item[];
  memory?: MemoryAdvice;
}

export interface Planned extends Report {
  state: "planned";
  installer?: Installer;
  restart: boolean;
  /** On the disk that takes most of the models. */
  free?: number;
  digest: string;
}

export type Restart = { state: "restarted" | "has_jobs" } | { state: "failed"; error: string };

export interface Outcome extends Report {
  state: "done" | "incomplete";
  restart?: Restart;
  /** The installed node packs that ask for something which an install does not do. */
  unfinished: NodePackStep[];
  /** Node types that the restart was to load, and that the server still lacks. */
  unloaded: string[];
  /** What stops the workflow from running. Undefined for a manifest with no workflow. */
  problems?: string[];
}

/** Changes nothing. Where there is nothing to carry out, it gives the outcome at once. */
export async function planProvision(request: ProvisionRequest, context: Context): Promise<Planned | Outcome> {
  const plan = await makePlan(request, context);
  const { nodePacks, models, restart } = plan;
  if (!restart && models.downloads.length === 0) return outcomeOf(plan, request, context);
  return {
    ...reportOf(plan, request),
    state: "planned",
    installer: nodePacks.installation?.installer,
    restart,
    free: models.free,
    digest: digestOf(plan, context),
  };
}

/** Asks no consent: the caller has it for the plan with this `digest`. */
export async function provision(request: ProvisionRequest & { digest: string }, context: Context): Promise<Outcome> {
  const plan = await makePlan(request, context);
  if (digestOf(plan, context) !== request.digest)
    throw new Refusal("conflict", "What is missing has changed since the plan. Nothing was done; ask again.");
  await plan.nodePacks.installation?.run(context);
  // Before the models, since a node pack may add the folder or the format that one needs.
  const hasNewCode = plan.nodePacks.items.some((item) => isInPlace(item) || awaitsRestart(item));
  const restart = plan.restart && hasNewCode ? await restartIfIdle(context) : undefined;
  if (restart?.state === "restarted") await plan.nodePacks.installation?.confirm?.(context);
  await fetchModels(plan.models, context);
  return { ...(await outcomeOf(plan, request, context)), restart };
}

function reportOf({ needs, items, memory }: Plan, { subject, includeInactive }: ProvisionRequest): Report {
  return { title: subject.title, includeInactive, needs, items, memory };
}

const isInPlace = ({ state }: Item): boolean => state === "installed" || state === "present";

/** The plan's consent does not cover losing jobs. */
async function restartIfIdle(context: Context): Promise<Restart> {
  try {
    if ((await context.comfy.queuedIds()).length) return { state: "has_jobs" };
    context.progress({ message: "restarting ComfyUI" });
    const { state } = await restartComfy(context, RESTART_SECONDS);
    return state === "starting"
      ? { state: "failed", error: "It was started again, and does not answer yet." }
      : { state: "restarted" };
  } catch (error) {
    context.signal.throwIfAborted();
    return { state: "failed", error: explain(error) };
  }
}

async function outcomeOf(plan: Plan, request: ProvisionRequest, context: Context): Promise<Outcome> {
  const { needs, items } = plan;
  const { opened } = request.subject;
  const problems = opened && (await problemsOf(opened, context));
  const unloaded = plan.restart ? await unloadedTypes(needs, context) : [];
  const isMet = request.nodePacksOnly ? hasAllNodeTypes(needs) : lacksOnlyInputs(problems, needs);
  const installer = plan.nodePacks.installation?.installer;
  const hasInstalled = installer?.by === "local" && plan.nodePacks.items.some(({ state }) => state === "installed");
  const unfinished = hasInstalled ? installer.plan.steps.filter(leavesWork) : [];
  const isDone = items.every(isInPlace) && unfinished.length === 0 && unloaded.length === 0 && isMet;
  return { ...reportOf(plan, request), state: isDone ? "done" : "incomplete", unfinished, unloaded, problems };
}

/** False if a type needs a newer ComfyUI, or no node pack is known to have it. */
function hasAllNodeTypes({ update, unresolved, missingTypes }: Needs): boolean {
  return !update && !unresolved.some((type) => missingTypes.includes(type));
}

/** Each absent input file is one problem, and the caller gives those at each run. */
function lacksOnlyInputs(problems: string[] | undefined, { inputs }: Needs): boolean {
  return (problems?.length ?? 0) <= inputs.length;
}

async function problemsOf(opened: Opened, context: Context): Promise<string[]> {
  context.comfy.catalogue.forget();
  try {
    const { problems } = await withLoaded(
      opened,
      context,
      ({ document, catalogue }) => prepare(document, catalogue, { overrides: {}, seeds: "keep" }),
      () => false,
    );
    return problems.map(({ message }) => message);
  } catch (error) {
    return [explain(error)];
  }
}

/** The types of the node packs that were missing, less those that the server has now. */
async function unloadedTypes({ packs }: Needs, { comfy }: Context): Promise<string[]> {
  const wanted = packs.filter(({ state, inactive }) => state === "missing" && !inactive).flatMap(({ types }) => types);
  const loaded = await comfy.catalogue.of(wanted).catch(() => undefined);
  return wanted.filter((type) => !loaded?.has(type));
}
