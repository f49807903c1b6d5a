// A job as it stands once the editor's verdict is laid on it, or once it is clear that there will be none.
import { unlessRefused } from "../../../base/errors.ts";
import { listSome, quote } from "../../../base/text.ts";
import type { Unanswered } from "../../../services/editor/question.ts";
import type { Catalogue } from "../../../workflow/catalogue.ts";
import type { Document } from "../../../workflow/document.ts";
import { nodeAt } from "../../../workflow/instances.ts";
import type { Prepared } from "../../../workflow/parameters/index.ts";
import { stemOf } from "../../../workflow/parameters/loras/request.ts";
import { overrideProblem } from "../../../workflow/parameters/requests.ts";
import type { Note, Problem } from "../../../workflow/problem.ts";
import type { Prompt } from "../../../workflow/prompt.ts";
import { review } from "../../../workflow/validate/index.ts";
import { isModelFile, unwrap } from "../../../workflow/validate/values.ts";
import { View } from "../../../workflow/view.ts";
import { writeAt } from "../../../workflow/widgets.ts";
import type { Verdict } from "./ask.ts";
import { isEmpty, isSameValue, type Patch, patched } from "./patch.ts";
import { placeOf, type Subject } from "./subject.ts";

const identityOf = (remark: Problem | Note): string => `${remark.code} ${placeOf(remark)}`;

/** LoRA Manager's loaders take the first installed model in place of an absent one. Nobody is there to see that. */
function isSubstituted({ code, ...place }: Problem, ours: Prompt, theirs: Prompt): boolean {
  const [asked, sent] = [ours, theirs].map((prompt) => prompt[place.node ?? ""]?.inputs[place.input ?? ""]);
  return code === "missing_model" && isModelFile(sent) && stemOf(String(asked)) !== stemOf(sent);
}

/** Drops what was found only in our prompt, and adds what is found only in the editor's. */
function reviewed(
  job: Prepared,
  prompt: Prompt,
  patch: Patch,
  catalogue: Catalogue,
): Pick<Prepared, "problems" | "notes"> {
  const before = new Set(review(job.prompt, catalogue).map(identityOf));
  const findings = review(prompt, catalogue);
  const after = new Set(findings.map(identityOf));
  const changed = new Set(patch.inputs.map(placeOf));
  const isReplaced = (remark: Problem | Note): boolean =>
    changed.has(placeOf(remark)) || (remark.node !== undefined && (!prompt[remark.node] || remark.node in patch.added));
  const holds = (remark: Problem | Note): boolean =>
    !isReplaced(remark) && (!before.has(identityOf(remark)) || after.has(identityOf(remark)));
  const fresh = findings.filter((finding) => !before.has(identityOf(finding)) || isReplaced(finding));
  return {
    problems: [
      ...job.problems.filter((problem) => holds(problem) || isSubstituted(problem, job.prompt, prompt)),
      ...fresh.filter(({ warning }) => !warning),
    ],
    notes: [...job.notes.filter(holds), ...fresh.filter(({ warning }) => warning)],
  };
}

/** The document goes into the files that are saved, so it should open with what the scripts made of the overrides. */
function documentWith(subject: Subject, { attached, followed, resaved }: Verdict): Document {
  const { job, saved } = subject;
  if (followed.length + resaved.length === 0) return { ...job.document, ...attached };
  const view = new View(structuredClone(job.document), saved.catalogue);
  for (const { node, input, value } of followed)
    unlessRefused(() => writeAt(view, { path: subject.pathOf(node), widget: input }, value));
  for (const { node, widgets_values, widgets_values_named } of resaved)
    Object.assign(nodeAt(view, subject.pathOf(node)).node, structuredClone({ widgets_values, widgets_values_named }));
  return { ...view.document, ...attached };
}

/** Says where a script has changed a value that was asked for, or one beside it. */
function remarksOnTyping(subject: Subject, { patch, followed }: Verdict): Pick<Prepared, "problems" | "notes"> {
  const [problems, notes]: [Problem[], Note[]] = [[], []];
  const asked = new Set([...subject.changed, ...subject.direct].map(placeOf));
  const moved = new Set(followed.map(placeOf));
  for (const { node, input, value } of patch.inputs) {
    const place = placeOf({ node, input });
    const direct = subject.direct.find((entry) => placeOf(entry) === place);
    if (!(asked.has(place) || moved.has(place)) || (direct && String(direct.value) === String(value))) continue;
    if (asked.has(place) && isSameValue(subject.savedValue({ node, input }), value) && value !== undefined) {
      const fault = `did not take: the node's script sends ${quote(unwrap(value))} all the same.`;
      if (subject.isOverridden({ node, input })) problems.push(overrideProblem("ineffective_override", place, fault));
      continue;
    }
    const sent = value === undefined ? `leaves ${input} out` : `sends ${input} as ${quote(unwrap(value), 160)}`;
    notes.push({ code: "scripted_value", node, input, message: `Node ${node}: its pack's script ${sent}.` });
  }
  return { problems, notes };
}

function unsureNote(node: string): Note {
  const message = `Node ${node}: its pack's script posts to the server when Run is pressed, which the hidden editor does not allow. From canvas: it may send other values.`;
  return { code: "unchecked_nodes", node, message };
}

/** `catalogue` also holds the classes of nodes that scripts added. */
export function withVerdict(subject: Subject, verdict: Verdict, catalogue: Catalogue): Prepared {
  const { patch, absent } = verdict;
  const taken = subject.direct.filter((entry) => !absent.includes(placeOf(entry)));
  const keys = new Set(taken.map(placeOf));
  const job: Prepared = {
    ...subject.job,
    document: documentWith(subject, verdict),
    problems: subject.job.problems.filter(({ code, key = "" }) => code !== "unknown_input_kind" && !keys.has(key)),
    applied: [
      ...subject.job.applied,
      ...taken.map((entry) => ({ key: placeOf(entry), value: entry.value, targets: [placeOf(entry)] })),
    ],
  };
  if (isEmpty(patch)) return job;
  const prompt = patched(job.prompt, patch);
  const [found, typing] = [reviewed(job, prompt, patch, catalogue), remarksOnTyping(subject, verdict)];
  const changed = new Set(patch.inputs.map(placeOf));
  const types = new Set(Object.values(prompt).map(({ class_type }) => class_type));
  return {
    ...job,
    prompt,
    problems: [...found.problems, ...typing.problems],
    notes: [...verdict.unsure.map(unsureNote), ...found.notes, ...typing.notes],
    // The reply must not name a seed that is not the one sent.
    seeds: job.seeds.flatMap((seed) => {
      const value = patch.inputs.find((entry) => placeOf(entry) === seed.target)?.value;
      return typeof value === "number" ? { ...seed, value } : changed.has(seed.target) ? [] : seed;
    }),
    missingTypes: [...types].filter((type) => !catalogue.has(type)),
  };
}

/** Never a silent misread: refused where the file shows one, and otherwise run with the nodes named. */
export function withoutVerdict(job: Prepared, nodes: string[], doubts: Problem[], why: Unanswered): Prepared {
  const named = listSome(
    nodes.map((id) => `${id} (${job.prompt[id]?.class_type})`),
    5,
  );
  const advice = "Open the workflow in the editor and run canvas:, or export it there in API format.";
  const problems = doubts.map((doubt) => ({
    ...doubt,
    message: `${doubt.message} The hidden editor could not settle it: ${why.reason}. ${advice}`,
  }));
  if (why.needsWrite) {
    const message = `Only the person's browser can run this: ${why.reason}. Open it in the editor and run canvas:.`;
    problems.push({ code: "needs_browser", node: nodes[0], message });
  }
  const message = `Not checked in the editor, as ${why.reason}: a pack's script may send other values for node ${named}.`;
  const notes: Note[] = problems.length > 0 || nodes.length === 0 ? [] : [{ code: "unchecked_nodes", message }];
  return { ...job, problems: [...job.problems, ...problems], notes: [...notes, ...job.notes] };
}
