// Decides whether a job with node packs' nodes needs the editor, and gives the job as it should then be sent.
import type { Entry, Unanswered } from "../../../services/editor/question.ts";
import { servedScripts } from "../../../services/editor/scripts.ts";
import { nodePackFolderOf } from "../../../workflow/catalogue.ts";
import type { Prepared } from "../../../workflow/parameters/index.ts";
import type { Problem } from "../../../workflow/problem.ts";
import type { Prompt } from "../../../workflow/prompt.ts";
import { withoutVerdict, withVerdict } from "./apply.ts";
import { type EditorStep, type Overriding, unreadTypes } from "./index.ts";
import { withOverruled } from "./overruled.ts";
import { patched } from "./patch.ts";
import { isSeed, placeOf, Subject } from "./subject.ts";
import { Verdicts } from "./verdicts.ts";

const UNLISTED: Unanswered = { reason: "this server does not show us its editor", isLasting: true };

export async function checkInEditor(
  step: EditorStep,
  prepared: Prepared,
  types: string[],
  overriding?: Overriding,
): Promise<Prepared> {
  const { asker, opened, catalogue, document } = step;
  const scripts = await servedScripts(asker);
  const kinds = types.map((type) => ({ type, nodePack: nodePackFolderOf(catalogue.get(type)) }));
  const foldersByType = (await scripts?.touching(kinds)) ?? new Map(types.map((type) => [type, []]));
  for (const type of unreadTypes(prepared.problems)) foldersByType.set(type, foldersByType.get(type) ?? []);
  const isTouched = (id: string): boolean => foldersByType.has(prepared.prompt[id]?.class_type ?? "");
  // No script can make up for a node that nothing on the server knows.
  if (foldersByType.size === 0 || prepared.missingTypes.some((type) => !foldersByType.has(type))) return prepared;

  const direct = directOverrides(prepared.problems, overriding?.overrides ?? {}).filter(({ node }) => isTouched(node));
  const job = overriding && direct.length > 0 ? await withoutDirect(prepared, direct, overriding) : prepared;
  const isDirect = ({ key }: Problem): boolean => direct.some((entry) => placeOf(entry) === key);
  if (job.problems.some((problem) => problem.key !== undefined && !isDirect(problem))) return prepared;

  const ran = job.missingTypes.length === 0 ? opened.ran : undefined;
  const isAsSent = opened.file.format === "api" || Boolean(ran);
  const subject = new Subject({ document, catalogue, isAsSent }, job, direct);
  const typed = [
    ...(job.applied.length > 0 ? subject.changed : []).filter((entry) => !isSeed(entry) || subject.isOverridden(entry)),
    ...direct,
  ];
  const nodes = [...new Set(isAsSent ? typed.map(({ node }) => node) : Object.keys(job.prompt))].filter(isTouched);
  const completed = (result: Prepared): Prepared =>
    ran ? { ...result, prompt: withRest(result.prompt, ran) } : result;
  if (isAsSent && nodes.length === 0) return completed(job);

  const verdict = scripts?.hasEditor ? await new Verdicts(subject, foldersByType, scripts, asker).get() : UNLISTED;
  asker.signal?.throwIfAborted();
  if ("reason" in verdict) {
    const misread = subject.doubts.filter(({ code, node = "" }) => code === "misread_node" && isTouched(node));
    return completed(withoutVerdict(job, nodes, misread, verdict));
  }

  const added = Object.values(verdict.patch.added).map((node) => node.class_type);
  const unknown = added.filter((type) => !step.catalogue.has(type));
  if (unknown.length > 0) {
    const classes = new Map([...step.catalogue, ...(await asker.comfy.catalogue.of(unknown))]);
    step.catalogue = Object.assign(classes, { frontend: catalogue.frontend });
  }
  const checked = completed(withVerdict(subject, verdict, step.catalogue));
  return isAsSent ? checked : withOverruled(checked);
}

/** Overrides such as `5.extra`, for which we know no widget. A script may have added one. */
function directOverrides(problems: Problem[], overrides: Record<string, unknown>): Entry[] {
  return problems.flatMap(({ code, key = "" }) => {
    const [, node, input] = /^([\d:]+)\.(.+)$/.exec(key) ?? [];
    return code === "unknown_override" && node && input ? { node, input, value: overrides[key] } : [];
  });
}

/** Preparing stops short at an unknown override, so it is done again. Their problems stay until the editor takes them. */
async function withoutDirect(
  first: Prepared,
  direct: Entry[],
  { overrides, prepareWith }: Overriding,
): Promise<Prepared> {
  const keys = new Set(direct.map(placeOf));
  const job = await prepareWith(Object.fromEntries(Object.entries(overrides).filter(([key]) => !keys.has(key))));
  return { ...job, problems: [...first.problems.filter(({ key = "" }) => keys.has(key)), ...job.problems] };
}

/** A past result's prompt also has the inputs that scripts added then, which its workflow does not show us. */
function withRest(prompt: Prompt, ran: Prompt): Prompt {
  const inputs = Object.entries(ran).flatMap(([node, { class_type, inputs }]) => {
    const ours = prompt[node];
    if (ours?.class_type !== class_type) return [];
    return Object.entries(inputs).flatMap(([input, value]) =>
      input in ours.inputs || Array.isArray(value) ? [] : { node, input, value },
    );
  });
  return patched(prompt, { added: {}, removed: [], inputs });
}
