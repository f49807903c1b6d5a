// Which parts of the editor's prompt must be sent as we checked them, and which are left to the editor.
import { isDeepStrictEqual as isEqual } from "node:util";
import { stringifyJson } from "../../base/json.ts";
import type { Submission } from "../../services/comfy/verdict.ts";
import type { Drawn } from "../../services/opened.ts";
import type { Catalogue } from "../../workflow/catalogue.ts";
import type { Compiled, Source } from "../../workflow/compile/compiled.ts";
import type { WidgetAddress } from "../../workflow/document.ts";
import { SEED_INPUT } from "../../workflow/parameters/seeds.ts";
import type { Problem } from "../../workflow/problem.ts";
import type { Prompt } from "../../workflow/prompt.ts";
import { runtimeOf } from "../cost/runtime.ts";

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

export const isStepped = (source?: Source): source is Source => Boolean(source?.control && source.control !== "fixed");

/**
 * What the page must send exactly as we checked it: overrides, and every input of a node that may charge. Seeds are
 * left to the editor, as for the Run button. `job` is the job's own workflow, in which an override has fixed its seed.
 * A sweep counts as one press: its later jobs get the `earlier` one's seeds, and step nothing.
 */
export function pinsOf(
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
