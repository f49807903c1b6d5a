import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import { isObject, stringifyJson } from "../../base/json.ts";
import { listPacks, listSkills, readPack, readSkill } from "../../bundled/index.ts";
import { generateSkill, installSkill } from "../../features/node-packs/skill/index.ts";
import { assessCost, assessNeeds } from "../../features/provision/assess.ts";
import { openSubject, type Subject } from "../../features/provision/subject.ts";
import { packExamples } from "../../services/comfy/templates.ts";
import { afterConsent, type Proposed } from "../../services/consent/proposal.ts";
import type { Context, Reply } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import { confirm, workflowRef } from "../arguments.ts";
import { type Arguments, defineTool } from "../tool.ts";
import {
  packSchemas,
  wordDependencies,
  wordExamples,
  wordPacks,
  wordPackWorkflow,
  wordRuntime,
} from "../wording/packs.ts";
import { provisionData } from "../wording/provision.ts";
import { skillSchemas, wordGeneratedSkill, wordSkill, wordSkills } from "../wording/skills.ts";
import { applyManifest } from "../work/provision.ts";
import { unfinishedTask } from "../work/tasks.ts";

/** Listed as text, since some providers refuse a choice of types. An object is taken too. */
const graph = z.preprocess((given) => (isObject(given) ? stringifyJson(given) : given), z.string()).optional();

const actionArguments = {
  name: z.string().optional().describe("Of a pack or skill"),
  workflow_ref: workflowRef.optional(),
  pack: z.string().optional(),
  graph: graph.describe("Workflow JSON"),
  workflow: graph.describe("Same as graph"),
  source: z.string().optional().describe("Registry id or GitHub URL"),
  install_in: z.string().optional().describe("Folder for SKILL.md"),
  refresh: z.boolean().optional(),
  confirm,
};

type Request = Arguments<typeof actionArguments>;

function required(value: string | undefined, what: string): string {
  if (value?.trim()) return value;
  throw new Refusal("invalid_argument", `This action needs ${what}.`);
}

async function workflowIn(args: Request, context: Context): Promise<Subject & { opened: Opened }> {
  if (args.graph && args.workflow) throw new Refusal("invalid_argument", "Give graph or workflow, not both.");
  const given = args.graph ?? args.workflow;
  // Models put a reference here too.
  const inline = /^\s*[{[]/.test(given ?? "") ? { graph: given } : { workflow_ref: args.workflow_ref ?? given };
  const naming = { pack: args.pack ?? args.name, workflow_ref: args.workflow_ref, ...inline };
  return (await openSubject(naming, context, "a workflow_ref, a pack or a graph")) as Subject & { opened: Opened };
}

const ACTIONS = {
  list: async () => wordPacks(await listPacks()),
  read_workflow: async ({ name, pack }) => wordPackWorkflow(await readPack(required(name ?? pack, "a pack's name"))),
  list_templates: async (_, { comfy }) => wordExamples(await packExamples(comfy.http)),
  async check_runtime(args, context) {
    const { opened } = await workflowIn(args, context);
    return wordRuntime(await assessCost(opened, context));
  },
  async extract_deps(args, context) {
    const { opened } = await workflowIn(args, context);
    return wordDependencies(await assessNeeds(opened, context));
  },
  async install_deps(args, context) {
    return applyManifest(await workflowIn(args, context), { nodePacksOnly: true }, context);
  },
  skill_list: async () => wordSkills(await listSkills()),
  skill_read: async ({ name }) => wordSkill(await readSkill(required(name, "a skill's name"))),
  async generate_skill({ source, refresh = false, install_in }, context) {
    const skill = await generateSkill(
      required(source, "a source: a Registry id or a GitHub address"),
      refresh,
      context,
    );
    return afterConsent(install_in ? await installSkill(skill, install_in, context) : skill, wordGeneratedSkill);
  },
} satisfies Record<string, (args: Request, context: Context) => Promise<Proposed<Reply>>>;

export default defineTool({
  description:
    "Bundled workflows with their models (not installed node packs), and skills (read the skill before building a model family's graph). check_runtime: free or paid. extract_deps, install_deps: a workflow's node packs. generate_skill documents a node pack.",
  effect: "changes",
  reachesInternet: true,
  input: { action: z.enum(Object.keys(ACTIONS) as (keyof typeof ACTIONS)[]), ...actionArguments },
  output: z.union([...packSchemas, ...skillSchemas, ...provisionData.options, unfinishedTask]),
  run: (args, context) => ACTIONS[args.action](args, context),
});
