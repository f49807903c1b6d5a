// Running the canvas. The editor builds the prompt, with all that node packs' scripts add; we pin what was asked for.
import { isDeepStrictEqual as isEqual } from "node:util";
import { Refusal } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { acceptedOf, type Submission, type Verdict } from "../../services/comfy/submit.ts";
import type { Drawn, Queued } from "../../services/opened.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import type { Source } from "../../workflow/compile/compiled.ts";
import { type Compiled, compile } from "../../workflow/compile/index.ts";
import type { Document, WidgetAddress } from "../../workflow/document.ts";
import { SEED_INPUT } from "../../workflow/parameters/seeds.ts";
import type { Problem } from "../../workflow/problem.ts";
import type { Prompt } from "../../workflow/prompt.ts";
import { nodeTypes } from "../../workflow/read.ts";
import { runtimeOf } from "../cost/runtime.ts";
import { bypassEditorOnly, restoreModes } from "./editor-only.ts";
import { changesBetween, fieldsOf, keyOf } from "./fields.ts";
import type { Applied } from "./page.ts";
import type { Session } from "./session.ts";

export interface PageSubmission extends Submission {
  /** Inputs whose value only the browser can make. */
  fromPage: Pick<Problem, "node" | "input">[];
}

/** Corrections to the prompt that the editor builds. */
export interface Pins {
  /** Every node that may be sent. */
  classes: Record<string, string>;
  added: Prompt;
  removed: string[];
  /** Without `json`, the input is left out. */
  inputs: (Port & { json?: string })[];
  /** Inputs that the editor steps or draws with each run. The page reports what it sent for them. */
  free: Port[];
  /** Widgets that this run must not step. */
  held: WidgetAddress[];
}

interface Port {
  node: string;
  input: string;
}

/** With these, a text that holds `%date%` or `{a|b}` compiles to something else than in the run, and so is pinned. */
const FIXED_DATE_AND_CHOICES = { now: new Date(0), random: (): number => 0 };

const isStepped = (source?: Source): source is Source => Boolean(source?.control && source.control !== "fixed");

/**
 * What the page must send exactly as we checked it: overrides, and every input of a node that may charge. Seeds are
 * left to the editor, as for the Run button. `job` is the job's own workflow, in which an override has fixed its seed.
 * A sweep counts as one press: its later jobs get the `earlier` one's seeds, and step nothing.
 */
function pinsOf(
  { prompt, fromPage }: PageSubmission,
  { canvas, job, catalogue, earlier }: { canvas: Compiled; job: Compiled; catalogue: Catalogue; earlier?: Drawn[] },
): Pins {
  const removed = Object.keys(canvas.prompt).filter((id) => !prompt[id]);
  const pins: Pins = { classes: {}, added: {}, removed, inputs: [], free: [], held: [] };
  for (const [id, node] of Object.entries(prompt)) {
    pins.classes[id] = node.class_type;
    const shown = canvas.prompt[id];
    if (shown?.class_type !== node.class_type) pins.added[id] = node;
    const isWhole = id in pins.added || runtimeOf([node], catalogue).runtime !== "local";
    for (const input of Object.keys({ ...shown?.inputs, ...node.inputs })) {
      if (fromPage.some((made) => made.node === id && (made.input ?? input) === input)) continue;
      const [port, value, source] = [{ node: id, input }, node.inputs[input], canvas.sources.get(id)?.get(input)];
      const isFixedNow = isStepped(source) && !isStepped(job.sources.get(id)?.get(input));
      const isAsked = isFixedNow || id in pins.added || !isEqual(value, shown?.inputs[input]);
      const isSeed = typeof value === "number" && SEED_INPUT.test(input) && source?.control !== "fixed";
      // What a run costs can depend on any input but a seed.
      const isFree = !isAsked && (isSeed || (isStepped(source) && !isWhole));
      const first = isFree ? earlier?.find((drawn) => drawn.node === id && drawn.input === input) : undefined;
      if (isStepped(source) && (isAsked || earlier)) pins.held.push(source);
      if (isFree) pins.free.push(port);
      if (first) pins.inputs.push({ ...port, json: stringifyJson(first.value) });
      else if (!isFree && (isWhole || isAsked || source?.control || source?.expands))
        pins.inputs.push({ ...port, json: stringifyJson(value) });
    }
  }
  return pins;
}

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
