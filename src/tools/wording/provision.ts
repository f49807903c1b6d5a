// Words and data shapes for a plan to supply what a workflow lacks, and for how it ended.
import * as z from "zod";
import { clip, formatBytes, lines, listSome, quote, quoteName } from "../../base/text.ts";
import { byHand, NO_WAY } from "../../features/models/download/plan.ts";
import type { Outcome, Planned, Restart } from "../../features/provision/apply.ts";
import type { Candidate } from "../../features/provision/candidates.ts";
import type { Item } from "../../features/provision/item.ts";
import type { Reply } from "../../services/context.ts";
import { describeCheck } from "./download.ts";
import { describeCaveats, describeInstallPlan, describeOmissions, describeRollback } from "./install.ts";
import { describeMemory } from "./memory.ts";
import { describeInactive, describeManualNeeds, describeRivals, listLine, totalSize } from "./needs.ts";

const ITEMS_SHOWN = 40;

const names = z.array(z.string());
const items = z.array(
  z.object({
    kind: z.enum(["pack", "model", "package"]),
    name: z.string(),
    state: z.enum(["planned", "installed", "present", "failed", "unresolved"]),
    size: z.number().optional(),
    detail: z.string().optional(),
    candidates: z
      .array(z.object({ name: z.string(), from: z.string(), url: z.string().optional(), size: z.number().optional() }))
      .optional(),
  }),
);

export const provisionData = z.union([
  z.object({
    id: z.string().optional(),
    state: z.enum(["done", "incomplete"]),
    items,
    unresolved: names,
    problems: names.optional(),
  }),
  z.object({
    id: z.string().optional(),
    state: z.literal("planned"),
    items,
    bytes: z.number(),
    free: z.number().optional(),
    restart: z.boolean(),
    unresolved: names,
  }),
]);

const WHY_MANUAL = {
  not_in_registry: "It is not in the Comfy Registry",
  not_listed: "Neither the Comfy Registry nor ComfyUI-Manager lists it",
  no_installer: NO_WAY,
};

const STATE_WORDS = { planned: "", installed: "installed ", present: "", failed: "FAILED ", unresolved: "UNRESOLVED " };

function describeDetail({ detail, size }: Item): string | undefined {
  switch (detail?.kind) {
    case undefined:
      return undefined;
    case "error":
      return detail.message;
    case "manual_package":
      return "Install it yourself.";
    case "node_pack": {
      const release =
        detail.release === "newest_commit" ? "newest commit" : detail.release && `version ${detail.release}`;
      return (
        [release, describeRivals(detail.need), describeCaveats(detail.caveats)].filter(Boolean).join("; ") || undefined
      );
    }
    case "manual_node_pack": {
      const { repository, id } = detail.need;
      const how = repository
        ? `Clone https://github.com/${repository}`
        : `Unpack https://registry.comfy.org/nodes/${id}`;
      return `${WHY_MANUAL[detail.cause]}. ${how} into custom_nodes, install its requirements.txt and restart ComfyUI.`;
    }
    case "rolled_back":
      return describeRollback(detail.result);
    case "absent_after_install":
      return detail.from === "disk"
        ? "It is not in custom_nodes after the install."
        : "ComfyUI-Manager finished, but does not list it as installed. comfyui_logs may say why.";
    case "awaits_restart":
      return "ComfyUI-Manager will change its version when ComfyUI next starts.";
    case "manager_complaint":
      return detail.isOnDisk
        ? `ComfyUI-Manager unpacked it, but its requirements or install.py failed. ${detail.complaint} A later plan counts it as present, so repair it on the server.`
        : `ComfyUI-Manager did not install it. ${detail.complaint}`;
    case "no_link":
      return detail.candidates.length
        ? "No link is known. These have its name, and may be other models; none is used unless you override or download it."
        : "No link is known. Try comfyui_find_models, or override it with an installed model.";
    case "manual_model":
      // Without a `why` the host was never reached, so the link is still a stranger's unchecked text.
      return `${detail.why ?? NO_WAY}. ${byHand(detail.place, detail.why ? detail.url : quote(detail.url, 400))}`;
    case "download":
      return `${size ? formatBytes(size) : "size unknown"} from ${detail.source}`;
    case "fetched":
      return describeCheck(detail.fetched);
  }
}

function itemData(item: Item): object {
  const { kind, name, state, size } = item;
  const candidates = candidatesOf(item);
  return { kind, name, state, size, detail: describeDetail(item), ...(candidates.length > 0 && { candidates }) };
}

const candidatesOf = ({ detail }: Item): Candidate[] => (detail?.kind === "no_link" ? detail.candidates : []);

function describeCandidate({ name, from, url, size }: Candidate): string {
  const facts = [!url?.endsWith(name) && quoteName(name), url && quote(url, 400), size && formatBytes(size)];
  return `  - ${from}: ${facts.filter(Boolean).join(", ")}`;
}

/** A dry run tries nothing, so nothing in it has failed. */
function describeState({ state, detail }: Item, isDry: boolean): string {
  if (!isDry || state !== "failed") return STATE_WORDS[state];
  return detail?.kind === "error" && detail.isUnreachable ? "missing, not looked up: " : "WOULD FAIL ";
}

function describeItem(item: Item, isDry: boolean): string {
  const detail = describeDetail(item);
  return lines(
    `- ${describeState(item, isDry)}${item.kind} ${item.name}${detail ? `: ${clip(detail, 600)}` : ""}`,
    ...candidatesOf(item).map(describeCandidate),
  );
}

function describeItems(all: Item[], isDry: boolean): string {
  const { present = [], rest = [] } = Object.groupBy(all, ({ state }) => (state === "present" ? "present" : "rest"));
  const presentNames = present.map(({ name }) => name);
  return lines(
    listSome(
      rest.map((item) => describeItem(item, isDry)),
      ITEMS_SHOWN,
      "\n",
    ),
    listLine("Already present", presentNames),
  );
}

function plannedItems(plan: Planned, kind: Item["kind"]): Item[] {
  return plan.items.filter((item) => item.kind === kind && item.state === "planned");
}

/** The totals come first, since a long plan may be shown cut short. */
export function describePlan(plan: Planned): string {
  const { title, installer, restart, free } = plan;
  const count = ({ length }: Item[], what: string): string => `${length} ${what}${length === 1 ? "" : "s"}`;
  const [nodePacks, models] = [plannedItems(plan, "pack"), plannedItems(plan, "model")];
  const room = free === undefined ? "" : `; ${formatBytes(free)} free`;
  const steps = [
    nodePacks.length && `install ${count(nodePacks, "node pack")}`,
    restart && "restart ComfyUI unless it has jobs",
    models.length && `download ${count(models, "model")} (${totalSize(models.map(({ size }) => size))}${room})`,
  ];
  return lines(
    `Plan for ${title}: ${steps.filter(Boolean).join(", ")}.`,
    describeItems(plan.items, true),
    describeMemory(plan.memory),
    installer?.by === "local" && describeInstallPlan(installer.plan),
    installer?.by === "manager" &&
      `ComfyUI-Manager ${installer.version} installs the packs. A pack's code runs with ComfyUI's rights.`,
  );
}

function describeLeftToUser({ needs, includeInactive, items }: Planned | Outcome): string {
  const sizes = items.filter(({ kind, state }) => kind === "model" && state === "unresolved").map(({ size }) => size);
  return lines(
    sizes.some(Boolean) && `Models to fetch by hand: ${totalSize(sizes)}.`,
    describeManualNeeds(needs),
    !includeInactive && describeInactive(needs),
  );
}

export function wordDryRun(result: Planned | Outcome): Reply {
  if (result.state !== "planned") {
    const { text, data } = wordOutcome(result, { isDry: true });
    return { text: lines("Dry run; a real one would install nothing either.", text), data };
  }
  const { state, free, restart, needs } = result;
  const bytes = plannedItems(result, "model").reduce((sum, { size = 0 }) => sum + size, 0);
  return {
    text: lines(describePlan(result), describeLeftToUser(result)),
    data: { state, items: result.items.map(itemData), bytes, free, restart, unresolved: needs.unresolved },
  };
}

function describeRestart(restart: Restart, unloaded: string[]): string {
  if (restart.state === "failed") return `ComfyUI was not restarted. ${restart.error}`;
  if (restart.state === "has_jobs")
    return "ComfyUI has jobs, so it was not restarted. Repeat this call once they are done.";
  return lines(
    "ComfyUI was restarted.",
    unloaded.length &&
      `Still not loaded: ${listSome(unloaded.map(quoteName), 5)}. comfyui_logs shows a failed import; or the pack needs updating.`,
  );
}

function describeProblems(problems: string[]): string {
  if (problems.length === 0) return "It passes preflight: run it with comfyui_workflow_run.";
  const bullets = problems.map((problem) => `- ${problem}`);
  return lines("It cannot run yet:", listSome(bullets, 5, "\n"));
}

export function wordOutcome(outcome: Outcome, { isDry = false } = {}): Reply {
  const { state, title, restart, unloaded, needs, problems } = outcome;
  return {
    text: lines(
      `${state === "done" ? "Done" : "Not complete"}: ${title}.`,
      describeOmissions(outcome.unfinished),
      describeItems(outcome.items, isDry),
      describeMemory(outcome.memory),
      restart && describeRestart(restart, unloaded),
      describeLeftToUser(outcome),
      problems && describeProblems(problems),
    ),
    data: { state, items: outcome.items.map(itemData), unresolved: needs.unresolved, problems },
    isError: state !== "done",
  };
}
