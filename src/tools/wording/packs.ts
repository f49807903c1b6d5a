// Bundled packs, node packs' examples, and what a workflow takes to run.
import * as z from "zod";
import { parseJson, stringifyJson } from "../../base/json.ts";
import { formatBytes, lines, listSome, quoteName } from "../../base/text.ts";
import type { Pack, PackSummary } from "../../bundled/index.ts";
import { totalBytesOf } from "../../bundled/manifest.ts";
import type { Cost } from "../../features/cost/index.ts";
import { missingNodePacks, type Needs } from "../../features/needs/find.ts";
import { type NodePackNeed, nodePackLabel } from "../../features/needs/node-packs.ts";
import type { Reply } from "../../services/context.ts";
import { costSchema, describeCost } from "./cost.ts";
import { describeNeeds, listLine, needsSchema } from "./needs.ts";

const text = z.string().optional();

const packSchema = z.object({
  name: z.string(),
  title: text,
  family: text,
  kind: text,
  skill: text,
  runtime: z.literal("local"),
  workflow: z.string(),
  manifest: z.string(),
  size: z.number().optional(),
});

export const packSchemas = [
  needsSchema,
  costSchema,
  z.object({ packs: z.array(packSchema) }),
  z.object({ name: z.string(), workflow: z.record(z.string(), z.unknown()) }),
  z.object({ templates: z.record(z.string(), z.array(z.string())) }),
];

export function wordPacks(all: PackSummary[]): Reply {
  const packs = all.map(({ name, manifest }): z.infer<typeof packSchema> => {
    const { title, family, kind, skill } = manifest;
    const [ref, size] = [`pack:${name}`, totalBytesOf(manifest)];
    return { name, title, family, kind, skill, runtime: "local", workflow: ref, manifest: ref, size };
  });
  const rows = packs.map(
    ({ name, title, kind, size, skill }) =>
      `- ${name}: ${[title, kind, size && formatBytes(size), skill && `skill ${skill}`].filter(Boolean).join(", ")}`,
  );
  const head =
    'Each is local and free, with a workflow and a manifest. Give "pack:<name>" as a workflow_ref to comfyui_apply_manifest, then run it.';
  return { text: lines(head, ...rows), data: { packs } };
}

export function wordPackWorkflow(pack: Pack): Reply {
  const workflow = parseJson(pack.workflow);
  return { text: stringifyJson(workflow), data: { name: pack.name, workflow } };
}

export function wordExamples(templates: Record<string, string[]>): Reply {
  const rows = Object.entries(templates).map(
    ([nodePack, names]) => `${quoteName(nodePack)}: ${listSome(names.map(quoteName), 12)}`,
  );
  return {
    text: lines(
      rows.length
        ? "Node packs' examples, each a workflow_ref as template:<pack>/<name>:"
        : "No installed pack has examples.",
      listSome(rows, 60, "\n"),
      "comfyui_discover_workflows searches these and ComfyUI's own templates.",
    ),
    data: { templates },
  };
}

export function wordRuntime(cost: Cost): Reply {
  return {
    text: lines(
      `Runtime: ${describeCost(cost)}.`,
      listLine("Paid nodes", cost.apiNodes.map(quoteName)),
      listLine("Not installed or taking a credential, so possibly paid", cost.unknownNodes.map(quoteName)),
      cost.runtime !== "local" && "Ask the user before running it.",
    ),
    data: cost,
  };
}

export function wordDependencies(needs: Needs): Reply {
  const inState = (wanted: NodePackNeed["state"]): string[] =>
    needs.packs.filter(({ state }) => state === wanted).map(nodePackLabel);
  return {
    text: lines(
      describeNeeds(needs) || "Nothing is missing.",
      listLine("Installed packs", inState("installed"), 30),
      !needs.unresolved.length && listLine("Named, and not needed to run", inState("named"), 30),
      missingNodePacks(needs).length && "install_deps installs the packs; comfyui_apply_manifest the models too.",
    ),
    data: needs,
  };
}
