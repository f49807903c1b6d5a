// The nine actions of `list_packs`.

import { Refusal } from "../../base/errors.ts";
import { parseJson, stringifyJson } from "../../base/json.ts";
import { formatBytes, lines, listSome } from "../../base/text.ts";
import { listPacks, listSkills, readPack, readSkill } from "../../bundled/index.ts";
import { totalBytesOf } from "../../bundled/manifest.ts";
import { packExamples } from "../../services/comfy/templates.ts";
import type { Context, Reply } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import { compile } from "../../workflow/compile/index.ts";
import { costOf, describeCost } from "../cost/index.ts";
import { withLoaded } from "../library/load.ts";
import { listLine, named } from "../needs/describe.ts";
import { lackingPacks } from "../needs/find.ts";
import { quickNeeds } from "../needs/index.ts";
import { packLabel } from "../needs/node-packs.ts";
import { openSubject, type Subject } from "./subject.ts";

interface Arguments {
  name?: string;
  workflow_ref?: string;
  pack?: string;
  graph?: string;
  workflow?: string;
  source?: string;
  install_in?: string;
  refresh?: boolean;
  confirm?: string;
}

function required(value: string | undefined, what: string): string {
  if (value?.trim()) return value;
  throw new Refusal("uncoded", `This action needs ${what}.`);
}

async function workflowOf(args: Arguments, context: Context): Promise<Subject & { opened: Opened }> {
  if (args.graph && args.workflow) throw new Refusal("uncoded", "Give graph or workflow, not both.");
  const given = args.graph ?? args.workflow;
  // Models put a reference here too.
  const inline = /^\s*[{[]/.test(given ?? "") ? { graph: given } : { workflow_ref: args.workflow_ref ?? given };
  const naming = { pack: args.pack ?? args.name, workflow_ref: args.workflow_ref, ...inline };
  return (await openSubject(naming, context, "a workflow_ref, a pack or a graph")) as Subject & { opened: Opened };
}

async function list(): Promise<Reply> {
  const packs = (await listPacks()).map(({ name, manifest }) => {
    const { title, family, kind, skill } = manifest;
    const ref = `pack:${name}`;
    return {
      name,
      title,
      family,
      kind,
      skill,
      runtime: "local",
      workflow: ref,
      manifest: ref,
      size: totalBytesOf(manifest),
    };
  });
  const rows = packs.map(
    ({ name, title, kind, size, skill }) =>
      `- ${name}: ${[title, kind, size && formatBytes(size), skill && `skill ${skill}`].filter(Boolean).join(", ")}`,
  );
  const head =
    'Each is local and free, with a workflow and a manifest. Give "pack:<name>" as a workflow_ref to comfyui_apply_manifest, then run it.';
  return { text: lines(head, ...rows), data: { packs } };
}

async function listTemplates(_: Arguments, { comfy }: Context): Promise<Reply> {
  const templates = await packExamples(comfy.http);
  const rows = Object.entries(templates).map(([pack, names]) => `${named(pack)}: ${listSome(names.map(named), 12)}`);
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

async function checkRuntime(args: Arguments, context: Context): Promise<Reply> {
  const { opened } = await workflowOf(args, context);
  const cost = await withLoaded(
    opened,
    context,
    ({ document, catalogue }) => costOf([compile(document, catalogue).prompt], catalogue),
    ({ unknownNodes }) => unknownNodes.length > 0,
  );
  return {
    text: lines(
      `Runtime: ${describeCost(cost)}.`,
      listLine("Paid nodes", cost.apiNodes.map(named)),
      listLine("Not installed or taking a credential, so possibly paid", cost.unknownNodes.map(named)),
      cost.runtime !== "local" && "Ask the user before running it.",
    ),
    data: cost,
  };
}

async function extractDeps(args: Arguments, context: Context): Promise<Reply> {
  const { opened } = await workflowOf(args, context);
  context.comfy.catalogue.forget();
  const { needs, text } = await withLoaded(
    opened,
    context,
    (loaded) => quickNeeds(loaded, context, opened.ref),
    () => false,
  );
  const inState = (wanted: string): string[] => needs.packs.filter(({ state }) => state === wanted).map(packLabel);
  return {
    text: lines(
      text || "Nothing is missing.",
      listLine("Installed packs", inState("installed"), 30),
      !needs.unresolved.length && listLine("Named, and not needed to run", inState("named"), 30),
      lackingPacks(needs).length && "install_deps installs the packs; comfyui_apply_manifest the models too.",
    ),
    data: needs,
  };
}

const ACTIONS = {
  list,
  async read_workflow({ name, pack }) {
    const found = await readPack(required(name ?? pack, "a pack's name"));
    const workflow = parseJson(found.workflow);
    return { text: stringifyJson(workflow), data: { name: found.name, workflow } };
  },
  list_templates: listTemplates,
  check_runtime: checkRuntime,
  extract_deps: extractDeps,
  async install_deps(args, context) {
    const { applyManifest } = await import("./index.ts");
    return applyManifest(await workflowOf(args, context), { packsOnly: true, confirm: args.confirm }, context);
  },
  async skill_list() {
    const skills = (await listSkills()).map(({ name, description }) => ({ name, description }));
    return { text: lines(...skills.map(({ name, description }) => `- ${name}: ${description}`)), data: { skills } };
  },
  async skill_read({ name }) {
    const skill = await readSkill(required(name, "a skill's name"));
    return { text: skill.body, data: { name: skill.name, markdown: skill.text } };
  },
  async generate_skill(args, context) {
    const source = required(args.source, "a source: a Registry id or a GitHub address");
    return (await import("../node-packs/skill/index.ts")).generateSkill({ ...args, source }, context);
  },
} satisfies Record<string, (args: Arguments, context: Context) => Promise<Reply>>;

export function runAction(
  { action, ...args }: Arguments & { action: keyof typeof ACTIONS },
  context: Context,
): Promise<Reply> {
  return ACTIONS[action](args, context);
}
