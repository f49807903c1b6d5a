// Running the canvas. The editor builds the prompt, with all that node packs' scripts add; we pin what was asked for.
import { isDeepStrictEqual as isEqual } from "node:util";
import { Refusal } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { type Accepted, acceptedOf, type Submission, type Verdict } from "../../services/comfy/submit.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import { type Compiled, compile } from "../../workflow/compile/index.ts";
import type { Document } from "../../workflow/document.ts";
import type { Problem } from "../../workflow/problem.ts";
import type { Prompt } from "../../workflow/prompt.ts";
import { nodeTypes } from "../../workflow/read.ts";
import { runtimeOf } from "../cost/runtime.ts";
import { bypassEditorOnly, restoreModes } from "./editor-only.ts";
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
  inputs: { node: string; input: string; json?: string }[];
}

/** With these, a text that holds `%date%` or `{a|b}` compiles to something else than in the run, and so is pinned. */
const FIXED_DATE_AND_CHOICES = { now: new Date(0), random: (): number => 0 };

/** What the page must send exactly as we checked it: overrides, seeds, and every input of a node that may charge. */
function pinsOf({ prompt, fromPage }: PageSubmission, canvas: Compiled, catalogue: Catalogue): Pins {
  const removed = Object.keys(canvas.prompt).filter((id) => !prompt[id]);
  const pins: Pins = { classes: {}, added: {}, removed, inputs: [] };
  for (const [id, node] of Object.entries(prompt)) {
    pins.classes[id] = node.class_type;
    const drawn = canvas.prompt[id];
    if (drawn?.class_type !== node.class_type) pins.added[id] = node;
    const isWhole = id in pins.added || runtimeOf([node], catalogue).runtime !== "local";
    for (const input of Object.keys({ ...drawn?.inputs, ...node.inputs })) {
      if (fromPage.some((made) => made.node === id && (made.input ?? input) === input)) continue;
      const [value, source] = [node.inputs[input], canvas.sources.get(id)?.get(input)];
      if (isWhole || source?.control || source?.expands || !isEqual(value, drawn?.inputs[input]))
        pins.inputs.push({ node: id, input, json: stringifyJson(value) });
    }
  }
  return pins;
}

/** Submits one job at a time, as the editor does. */
export function queueThroughPage(session: Session): (submission: PageSubmission) => Promise<Accepted> {
  const { comfy } = session.context;
  const { graph, editorOnly } = session.reading;
  /** Only the first job is held to the graph that was read: from then on, the runs themselves change it. */
  let stamp: string | undefined = session.reading.stamp;
  let turn: Promise<unknown> = Promise.resolve();

  async function queue(submission: PageSubmission): Promise<Accepted> {
    const types = [
      ...nodeTypes({ format: "ui", document: graph }),
      ...nodeTypes({ format: "api", prompt: submission.prompt }),
    ];
    const catalogue = await comfy.catalogue.of(types);
    const compiled = (document: Document): Compiled =>
      compile(bypassEditorOnly(document, editorOnly), catalogue, FIXED_DATE_AND_CHOICES);
    const canvas = compiled(graph);
    const pins = pinsOf(submission, canvas, catalogue);
    const [listener] = await Promise.all([comfy.clientId(), comfy.socket.connect()]);
    const { id = crypto.randomUUID() } = submission;
    const embedded = restoreModes(submission.workflow as Document, graph, editorOnly);
    const params = { id, pins, embedded, partnerKey: submission.partnerKey };
    const effect = `if ComfyUI accepted it, it is job ${id}, which comfyui_wait_for_workflow follows`;
    for (let attempt = 0; attempt < 3; attempt++) {
      const now = await session.change<Applied & { verdict?: Verdict }>(
        "queue",
        { ...params, stamp },
        { listener, effect },
      );
      if (!now.stale) {
        stamp = undefined;
        const accepted = acceptedOf(now.verdict);
        comfy.tracker.of(accepted.id).ours = true;
        return accepted;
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
