// Running the canvas. The editor builds the prompt, with all that node packs' scripts add; we pin what was asked for.
import { isDeepStrictEqual as isEqual } from "node:util";
import { Refusal } from "../../base/errors.ts";
import { acceptedOf, type Verdict } from "../../services/comfy/verdict.ts";
import type { Drawn, Queued } from "../../services/opened.ts";
import { type Compiled, compile } from "../../workflow/compile/index.ts";
import type { Document } from "../../workflow/document.ts";
import { nodeTypes } from "../../workflow/read.ts";
import { bypassEditorOnly, restoreModes } from "./editor-only.ts";
import { changesBetween, fieldsOf, keyOf } from "./fields.ts";
import type { Applied } from "./page.ts";
import { isStepped, type PageSubmission, pinsOf } from "./pins.ts";
import type { Session } from "./session.ts";

/** With these, a text that holds `%date%` or `{a|b}` compiles to something else than in the run, and so is pinned. */
const FIXED_DATE_AND_CHOICES = { now: new Date(0), random: (): number => 0 };

/** The seeds that our own run has stepped are not the user's work. */
async function learnSteps(session: Session, canvas: Compiled, after: Document): Promise<void> {
  const sources = [...canvas.sources.values()].flatMap((inputs) => [...inputs.values()]).filter(isStepped);
  const stepped = new Set(sources.map(({ path, widget }) => keyOf({ path, kind: "value", name: widget })));
  await session.seen.meet(session.fields);
  await session.seen.learn(changesBetween(session.fields, fieldsOf(after)).filter(({ key }) => stepped.has(key)));
}

/** Submits one job at a time, as the editor does. */
export function queueThroughPage(session: Session): (submission: PageSubmission) => Promise<Queued> {
  const { comfy } = session.context;
  const { graph, editorOnly } = session.reading;
  /** Only the first job is held to the graph that was read: from then on, the runs themselves change it. */
  let stamp: string | undefined = session.reading.stamp;
  let earlier: Drawn[] | undefined;
  let turn: Promise<unknown> = Promise.resolve();

  async function queue(submission: PageSubmission): Promise<Queued> {
    const types = [
      ...nodeTypes({ format: "ui", document: graph }),
      ...nodeTypes({ format: "api", prompt: submission.prompt }),
    ];
    const catalogue = await comfy.catalogue.of(types);
    const compiled = (document: Document): Compiled =>
      compile(bypassEditorOnly(document, editorOnly), catalogue, FIXED_DATE_AND_CHOICES);
    const canvas = compiled(graph);
    const pins = pinsOf(submission, { canvas, job: compiled(submission.workflow as Document), catalogue, earlier });
    const [listener] = await Promise.all([comfy.clientId(), comfy.socket.connect()]);
    const { id = crypto.randomUUID() } = submission;
    const embedded = restoreModes(submission.workflow as Document, graph, editorOnly);
    const params = { id, pins, embedded, partnerKey: submission.partnerKey };
    const effect = `if ComfyUI accepted it, it is job ${id}, which comfyui_wait_for_workflow follows`;
    for (let attempt = 0; attempt < 3; attempt++) {
      const now = await session.change<Applied & { verdict?: Verdict; sent: unknown[] }>(
        "queue",
        { ...params, stamp },
        { listener, effect },
      );
      if (!now.stale) {
        stamp = undefined;
        const accepted = acceptedOf(now.verdict);
        comfy.tracker.of(accepted.id).ours = true;
        const drawn = pins.free.map((port, index) => ({ ...port, value: now.sent[index] }));
        earlier ??= drawn;
        // The job is queued, and nothing may hide that.
        if (now.graph) await learnSteps(session, canvas, now.graph).catch(() => {});
        return { ...accepted, drawn };
      }
      if (!isEqual(compiled(await session.graphOf(now)).prompt, canvas.prompt)) break;
      stamp = now.stamp;
    }
    throw new Refusal("conflict", "Nothing was queued: the user changed the graph after it was checked. Run it again.");
  }

  return (submission) => {
    const job = turn.then(() => queue(submission));
    turn = job.catch(() => {});
    return job;
  };
}
