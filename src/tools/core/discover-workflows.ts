import * as z from "zod";
import { clip, lines, moreLine, quote } from "../../base/text.ts";
import { type Match, searchWorkflows } from "../../features/library/search/index.ts";
import { describeLack, isReady } from "../../features/library/search/readiness.ts";
import { pageArguments } from "../arguments.ts";
import { defineTool } from "../tool.ts";
import { costSchema, describePrice } from "../wording/cost.ts";

const COSTS = { local: "free", api: "paid", mixed: "paid", unknown: "cost unknown" };

const names = z.array(z.string());

const matchSchema = z.object({
  workflow_ref: z.string(),
  origin: z.enum(["server", "template", "example", "blueprint", "pack", "basic", "local"]),
  title: z.string(),
  tasks: names,
  model_bytes: z.number().optional(),
  format: z.enum(["ui", "api"]).optional(),
  runnable: z.boolean().optional(),
  runtime: costSchema.shape.runtime.optional(),
  price: z.string().optional(),
  takes: names.optional(),
  override_keys: names.optional(),
  missing_nodes: names.optional(),
  missing_models: names.optional(),
  faults: names.optional(),
});

const output = z.object({
  total: z.int(),
  workflows: z.array(matchSchema),
  unread: z.int().optional(),
  offline: z.literal(true).optional(),
});

export default defineTool({
  description:
    "Find a workflow_ref among saved workflows, templates, packs and local files; do not write graphs. Runnable and free come first, the rest say what they lack.",
  effect: "reads",
  input: {
    query: z.string().max(1000).optional().describe('A task, model or node, such as "animate a photo" or "SDXL"'),
    source: z.enum(["server", "template", "pack", "local"]).optional(),
    directory_path: z.string().optional().describe("Another local folder to search"),
    ...pageArguments,
  },
  output,
  async run({ directory_path, ...search }, context) {
    const { matches, total, closeAfter, unread, offline, unlisted } = await searchWorkflows(
      { ...search, folder: directory_path },
      context,
    );
    const end = (search.offset ?? 0) + matches.length;
    const whyNone = total
      ? `There are only ${total} matches.`
      : `Nothing matches ${quote(search.query ?? "")}. Name a task, model or node in English, such as "image to video" or "SDXL".`;
    return {
      text: lines(
        unlisted && `Saved workflows are left out. ${unlisted.message}`,
        offline && `${offline.message} These are only packs and local files, unchecked.`,
        ...matches.map(matchLine),
        !matches.length && whyNone,
        closeAfter ? moreLine(end + closeAfter, end) : total > end && `The rest are loose matches, from offset ${end}.`,
        unread && `${unread} of your files have not been read yet, and were matched by name only. Ask again for more.`,
      ),
      data: {
        total,
        workflows: matches.map(matchData),
        unread: unread || undefined,
        offline: offline && true,
      } satisfies z.infer<typeof output>,
    };
  },
});

function priceOf({ readiness }: Match): string | undefined {
  return readiness?.cost?.usesApiNodes ? describePrice(readiness.cost) : undefined;
}

function describeMatchCost(match: Match): string | undefined {
  const price = priceOf(match);
  if (price) return `paid, ${price}`;
  if (match.entry.hosted) return COSTS.api;
  if (match.glance) return COSTS.local;
  return match.readiness && COSTS[match.readiness.cost?.runtime ?? "unknown"];
}

function matchLine(match: Match): string {
  const { entry, readiness, glance } = match;
  const { ref, origin, title, tasks, bytes } = entry;
  const isTitled = origin === "template" || origin === "pack" || origin === "basic";
  const files = Array.from(
    Map.groupBy<string, string>((readiness ?? glance)?.media ?? [], String),
    ([kind, { length }]) => (length > 1 ? `${length} ${kind}s` : kind),
  );
  const facts = [
    tasks[0] && clip(tasks[0], 30),
    files.length && `takes ${files.join(" + ")}`,
    origin === "blueprint" && "a step, for edit_workflow's add or insert",
    describeMatchCost(match),
    readiness && (readiness.runnable ? "runs now" : describeLack(readiness, bytes)),
    glance && describeLack(glance, bytes),
    // Keys matter once a workflow can be run as it is.
    isReady(readiness) && readiness?.keys.length && `keys: ${readiness.keys.join(" ")}`,
  ];
  return `${ref}${isTitled ? ` ${quote(title, 60)}` : ""}: ${facts.filter(Boolean).join("; ")}`;
}

function matchData(match: Match): z.infer<typeof matchSchema> {
  const { ref, origin, title, tasks, bytes } = match.entry;
  const { readiness, glance } = match;
  return {
    workflow_ref: ref,
    origin,
    title,
    tasks,
    model_bytes: bytes,
    ...(glance && {
      format: "ui",
      runnable: false,
      runtime: "local",
      takes: glance.media,
      missing_models: glance.missingModels,
    }),
    ...(readiness && {
      format: readiness.format,
      runnable: readiness.runnable,
      runtime: readiness.cost?.runtime ?? "unknown",
      price: priceOf(match),
      takes: readiness.media,
      override_keys: readiness.keys,
      missing_nodes: readiness.missingTypes,
      missing_models: readiness.missingModels,
      faults: readiness.faults,
    }),
  };
}
