// Puts one job to the editor, and makes a verdict of its answer.
import type { JsonObject } from "../../../base/json.ts";
import { rememberSecrets } from "../../../base/secrets.ts";
import type { Services } from "../../../services/context.ts";
import type { Entry, Export, Question, SavedValues, Unanswered } from "../../../services/editor/question.ts";
import type { ServedScripts } from "../../../services/editor/scripts.ts";
import { secretsInPrompt } from "../../../workflow/secrets.ts";
import { isEmpty, isSameValue, type Patch, patchBetween, patched, type Stands } from "./patch.ts";
import { placeOf, type Subject } from "./subject.ts";

/** What the editor does to a job, beyond what we do. */
export interface Verdict {
  patch: Patch;
  attached: JsonObject;
  followed: Entry[];
  /** Of the nodes where we cannot put a new value in its place ourselves. */
  resaved: SavedValues[];
  /** As `node.input`: overrides for which the editor has no widget either. */
  absent: string[];
  /** Nodes whose script computed a value without the answer to a request that we did not pass on. */
  unsure: string[];
}

export interface Answer {
  verdict: Verdict;
  /** As `node.input`: the values that the verdict depends on. */
  watched: string[];
  /** It depends on chance, the time or the server too, and so holds only this once. */
  isFleeting: boolean;
}

/** For each of a job's node types that a script could touch, the folders of those scripts. */
export type FoldersByType = Map<string, string[]>;

export const foldersIn = (foldersByType: FoldersByType): string[] =>
  [...new Set([...foldersByType.values()].flat())].sort();

/** Text in which the editor and we each fill in a choice or the time, and may rightly differ. */
const VARYING_TEXT = /%date:|\{[^}]*\|/;

/** New values are typed into the nodes of these types. The other nodes are loaded with theirs. */
function questionOf(subject: Subject, types: ReadonlySet<string>, folders: string[]): Question {
  const typed = subject.changed
    .filter(({ node }) => types.has(subject.typeOf(node)))
    .map((entry) => ({ ...entry, value: subject.held(entry) ?? entry.value }));
  const document = subject.untyped(types);
  return { document, typed: [...typed, ...subject.direct], folders, wantsUntyped: subject.saved.isAsSent };
}

const hasLostAny = (answer: Export | Unanswered, typed: Entry[]): boolean =>
  "prompt" in answer && typed.some((entry) => answer.absent.includes(placeOf(entry)) && !answer.prompt[entry.node]);

export async function askEditor(
  subject: Subject,
  foldersByType: FoldersByType,
  scripts: ServedScripts,
  services: Services,
): Promise<Answer | Unanswered> {
  const { hiddenEditorOf } = await import("../../../services/editor/index.ts");
  const ask = (question: Question): Promise<Export | Unanswered> => hiddenEditorOf(services).ask(question, scripts);
  const typing = questionOf(subject, new Set(foldersByType.keys()), foldersIn(foldersByType));
  let answer = await ask(typing);
  // The editor remakes some nodes under new ids, such as an old group node's members. Those load the new values instead.
  if (hasLostAny(answer, typing.typed)) answer = await ask(questionOf(subject, new Set(), typing.folders));
  if ("reason" in answer) return answer;
  const lost = Object.keys(answer.prompt).find(
    (id) => !answer.prompt[id]?.class_type && subject.saved.catalogue.has(subject.typeOf(id)),
  );
  if (lost) return { reason: `the editor could not make node ${lost}`, isLasting: true };
  const result = answerOf(subject, answer);
  rememberSecrets(services.settings, secretsInPrompt(patched(subject.job.prompt, result.verdict.patch)));
  return result;
}

function answerOf(subject: Subject, exported: Export): Answer {
  const { prompt, untyped, attached, followed, absent, computed, consulted } = exported;
  const stands: Stands = (node, input, theirs) => {
    const ours = subject.job.prompt[node]?.inputs[input];
    if (isSameValue(ours, theirs)) return true;
    const held = typeof ours === "string" && typeof theirs === "string" && subject.held({ node, input });
    return typeof held === "string" && held !== ours && held !== theirs && VARYING_TEXT.test(held);
  };
  const patch = patchBetween(untyped ?? subject.job.prompt, prompt, stands);
  const changed = patch.inputs.map(placeOf);
  // A node that a script adds may hold a copy of any value.
  const adds = Object.keys(patch.added).length > 0;
  const made = patch.inputs.filter((entry) => computed.includes(placeOf(entry)));
  const isComputed = adds || made.length > 0;
  const unsure = consulted.includes("write") ? [...new Set(made.map(({ node }) => node))] : [];
  const misread = misreadNodes(subject, patch, exported);
  const resaved = exported.resaved.filter(({ node }) => misread.has(node));
  const copied = subject.values.filter(({ node }) => adds || resaved.some((values) => values.node === node));
  return {
    verdict: { patch, attached, followed: isEmpty(patch) ? [] : followed, resaved, absent, unsure },
    watched: [...exported.watched, ...changed, ...copied.map(placeOf), ...(isComputed ? computed : [])],
    isFleeting: consulted.includes("chance") || (isComputed && consulted.length > 0),
  };
}

/** Where the editor holds other values than we read, though no script has changed them, or has a widget that we lack. */
function misreadNodes({ job, direct }: Subject, patch: Patch, { followed, computed }: Export): Set<string> {
  const scripted = new Set([...followed.map(placeOf), ...computed]);
  const differing = patch.inputs.filter(
    (entry) => !scripted.has(placeOf(entry)) && entry.input in (job.prompt[entry.node]?.inputs ?? {}),
  );
  return new Set([...differing, ...direct].map(({ node }) => node));
}
