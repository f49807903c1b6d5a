// Putting an edit on the canvas, and taking one back, around whatever the user has done meanwhile.
import { isDeepStrictEqual as isEqual } from "node:util";
import { Refusal, unlessRefused } from "../../base/errors.ts";
import type { NotKept } from "../../services/opened.ts";
import type { Document } from "../../workflow/document.ts";
import { findNotKept } from "./differences.ts";
import { type Change, changesBetween, fieldsOf } from "./fields.ts";
import { merge } from "./merge.ts";
import type { Applied } from "./page.ts";
import type { Session } from "./session.ts";
import { stepsFor } from "./steps.ts";
import { clashes, LISTED_CLASHES, refusalFor, type Theirs } from "./theirs.ts";

/** Someone who types without a pause can spoil each attempt. */
const ATTEMPTS = 4;

interface Edit {
  base: Document;
  edited: Document;
  /** As `changePage` takes it. */
  effect: string;
  undoes?: boolean;
  /** `edited` is another workflow, not an edit of `base`. */
  isOther?: boolean;
}

interface Written {
  document: Document;
  notKept: NotKept[];
}

/** Once a refusal has shown the user's values, the model may decide to replace them. */
async function refuseClashes(session: Session, ours: Change[], theirs: Theirs[], undoes = false): Promise<void> {
  const found = clashes(ours, theirs);
  if (found.length === 0) return;
  if (undoes) throw refusalFor(found, "since that edit", "Set what is wanted with an edit instead.");
  await session.seen.learn(found.slice(0, LISTED_CLASHES));
  const next =
    found.length > LISTED_CLASHES ? "Read the canvas again first." : "Repeat the call only if that is to go.";
  throw refusalFor(found, "since you last looked", `Build on their work, or ask them. ${next}`);
}

/** What to load, now that the canvas holds `now`. */
function graphToLoad({ base, edited, isOther }: Edit, now: Document, theirs: Change[]): Document {
  if (isOther || now === base) return edited;
  const isUntouched = theirs.every(({ kind }) => kind === "size");
  // The editor's own adjustments, of sizes and of links' ids, can look like a conflict.
  return isUntouched ? (unlessRefused(() => merge(base, edited, now)) ?? edited) : merge(base, edited, now);
}

/** In place if that can be done, and otherwise by a load. */
async function write(session: Session, edit: Edit, ours: Change[]): Promise<Written> {
  const { base, edited, effect, undoes, isOther } = edit;
  let steps = isOther ? undefined : stepsFor(ours, base, edited);
  let now: Applied = session.reading;
  let found = session.reading.graph;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const theirs = found === base ? [] : changesBetween(fieldsOf(base), fieldsOf(found));
    await refuseClashes(session, ours, theirs, undoes);
    const graph = steps ? undefined : graphToLoad(edit, found, theirs);
    const params = { steps, graph, stamp: now.stamp, undoes, isOther };
    now = await session.change(steps ? "patch" : "put", params, { effect });
    const document = await session.graphOf(now);
    if (!now.stale) {
      const before = now.before ?? found;
      await learnChanges(session, before, document);
      return {
        document,
        notKept: graph ? findNotKept(graph, document) : findNotKept(edited, document, { base, before }),
      };
    }
    [found, steps] = [document, undefined];
  }
  throw new Refusal("busy", "Nothing was changed: the user is editing the graph right now. Try again in a moment.");
}

function learnChanges({ seen, reading, fields }: Session, before: Document, after: Document): Promise<void> {
  return seen.learn(changesBetween(before === reading.graph ? fields : fieldsOf(before), fieldsOf(after)));
}

/** Applies an edit of the graph that the session read. */
export async function replaceGraph(
  session: Session,
  edited: Document,
  options: Pick<Edit, "effect" | "isOther"> = { effect: "the canvas has that edit" },
): Promise<Written> {
  session.requireSeen();
  const ours = changesBetween(session.fields, fieldsOf(edited));
  await refuseClashes(session, ours, await session.seen.changedIn(session.fields));
  return write(session, { base: session.reading.graph, edited, ...options }, ours);
}

/** Takes back our last edit of this workflow, and nothing that the user has done before or since. */
export async function undoLastEdit(session: Session): Promise<void> {
  const { fields } = session;
  const { edit } = await session.change<{ edit?: { before: Document; after: Document } }>("lastEdit", {}, {});
  if (!edit)
    throw new Refusal("not_found", "There is no edit of ours to undo in this workflow since its page was loaded.");
  const { before: edited, after: base } = edit;
  // The user may have taken some of it back already.
  const ours = changesBetween(fieldsOf(base), fieldsOf(edited)).filter(
    ({ key, value }) => !isEqual(fields.get(key), value),
  );
  await session.seen.meet(fields);
  await write(session, { base, edited, effect: "the last edit is undone", undoes: true }, ours);
}

/** The editor's own redo, which any change since the undo has emptied. */
export async function redo(session: Session): Promise<Document> {
  await session.seen.meet(session.fields);
  const now = await session.change("redo", {}, { effect: "one step was redone" });
  const document = await session.graphOf(now);
  await learnChanges(session, now.before ?? session.reading.graph, document);
  return document;
}
