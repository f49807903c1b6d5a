import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import { lines, listSome, pageOf, quote } from "../../base/text.ts";
import { readEnvironment } from "../../features/install/environment.ts";
import { refusalAfter } from "../../features/install/journal.ts";
import { type Advisory, audit, type Finding, readAdvisory } from "../../features/install/python/audit.ts";
import { canonicalName, type Package } from "../../features/install/python/inventory.ts";
import { isTorchFamily } from "../../features/install/python/rules.ts";
import type { Context, Reply } from "../../services/context.ts";
import { pageArguments } from "../arguments.ts";
import { follow } from "../provision/following.ts";
import { defineTool } from "../tool.ts";
import { changesSchema, describeNodePack, nodePackSchema } from "../wording/install.ts";
import planning from "../work/plan-packages.ts";
import { startWork, unfinishedTask } from "../work/tasks.ts";
import { task, text } from "./arguments.ts";

/** Each costs a request to OSV. */
const ADVISORIES_SHOWN = 24;

const packageSchema = z.object({
  name: z.string(),
  version: z.string(),
  source: text,
  inherited: z.boolean().optional(),
});

export default defineTool({
  description:
    "ComfyUI's local Python. describe: interpreter, packages, packs. plan: what installing packages or a pack (id) would change. audit: known vulnerabilities.",
  effect: "reads",
  reachesInternet: true,
  input: {
    action: z.enum(["describe", "plan", "audit"]).optional(),
    query: text.describe("Package names"),
    packages: z.array(z.string()).optional().describe('["numpy<2"]'),
    id: text,
    version: text,
    offset: pageArguments.offset,
    task,
  },
  output: z.union([
    z.object({
      root: z.string(),
      python: z.string(),
      version: z.string(),
      kind: z.enum(["portable", "venv", "conda", "system"]),
      installer: z.enum(["uv", "pip"]),
      packages: z.array(packageSchema),
      packs: z.array(nodePackSchema),
    }),
    z.object({
      id: z.string(),
      verdict: z.enum(["safe", "refused", "unresolved"]),
      changes: changesSchema,
      conflicts: z.array(z.object({ name: z.string(), needs: z.string() })),
      why: text,
    }),
    z.object({
      checked: z.number(),
      vulnerable: z.array(packageSchema.extend({ advisories: z.array(z.string()) })),
      skipped: z.array(z.string()),
    }),
    unfinishedTask,
  ]),
  async run({ packages, id, version, query, offset, task, action = packages || id ? "plan" : "describe" }, context) {
    const followed = await follow("environment", { id: task }, context);
    if (followed) return followed;
    if (action !== "plan") {
      if (packages || id)
        throw new Refusal("invalid_argument", `packages and id go with action plan; ${action} takes query.`);
      return action === "audit" ? reportAudit(query, offset, context) : describe(query, offset, context);
    }
    if (Boolean(packages?.length) === Boolean(id))
      throw new Refusal("invalid_argument", "Give either packages or a pack's id to plan.");
    const what = [id, version, ...(packages ?? [])].filter(Boolean).join(" ");
    const input = id ? { id, version } : { requirements: packages ?? [] };
    return startWork(planning, { title: `planning ${what} for ${context.comfy.server.install.root}`, input }, context);
  },
});

const label = ({ name, version }: Package): string => `${name} ${version}`;

async function describe(query: string | undefined, offset: number | undefined, context: Context): Promise<Reply> {
  const { packages, nodePacks, refusal, interrupted, ...about } = await readEnvironment(context);
  const warnings = lines(refusal?.message, interrupted && refusalAfter(interrupted).message);
  if (query || offset !== undefined) {
    const words = query
      ?.split(/[\s,]+/)
      .filter(Boolean)
      .map(canonicalName);
    const chosen = packages.filter(({ name }) => !words || words.some((word) => name.includes(word)));
    const { items, more } = pageOf(chosen, { offset }, 100);
    const listed = `${chosen.length} of ${packages.length} packages: ${items.map(label).join(", ") || "none"}`;
    return { text: lines(listed, more, warnings), data: { ...about, packages: items, packs: nodePacks } };
  }
  const { root, version, kind, python, installer } = about;
  const torch = packages.filter(({ name }) => isTorchFamily(name) && !name.startsWith("nvidia-"));
  const named = listSome(nodePacks.map(describeNodePack), 40);
  return {
    text: lines(
      `${root}: Python ${version} (${kind}) at ${python}; installs with ${installer}.`,
      `PyTorch build: ${listSome(torch.map(label)) || "none"}.`,
      `${packages.length} packages; pass query or offset 0 to list them.`,
      `${nodePacks.length} packs${named && `: ${named}. comfyui_find_extensions says which loaded`}.`,
      warnings,
    ),
    data: { ...about, packages, packs: nodePacks },
  };
}

async function reportAudit(query: string | undefined, offset: number | undefined, context: Context): Promise<Reply> {
  const found = await audit(query, context);
  const { checked, vulnerable, skipped } = found;
  const { items, more } = pageOf(vulnerable, { offset }, 12);
  const shownOfEach = Math.max(1, Math.floor(ADVISORIES_SHOWN / items.length));
  return {
    text: lines(
      `${vulnerable.length} of ${checked} packages have known vulnerabilities. Nothing was changed.`,
      ...(await Promise.all(items.map((finding) => describeFinding(finding, shownOfEach, context)))),
      more,
      skipped.length && `Not checked, as they were installed from local files: ${listSome(skipped)}.`,
    ),
    data: found,
  };
}

async function describeFinding(finding: Finding, shown: number, context: Context): Promise<string> {
  const { name, advisories } = finding;
  const details = await Promise.all(advisories.slice(0, shown).map((id) => readAdvisory(id, name, context)));
  const rest = advisories.length - shown;
  return lines(`${label(finding)}${rest > 0 ? ` (${rest} more not shown)` : ""}:`, ...details.map(describeAdvisory));
}

function describeAdvisory({ id, severity, summary, fixedIn }: Advisory): string {
  const facts = [severity, summary && quote(summary, 90), fixedIn.length && `fixed in ${listSome(fixedIn, 3)}`];
  return `  ${id} ${facts.filter(Boolean).join(", ")}`.trimEnd();
}
