// Whether a workflow would run on the server as it is now, and if not, what it lacks.

import { messageOf, Refusal } from "../../../base/errors.ts";
import { sha256 } from "../../../base/hash.ts";
import { stringifyJson } from "../../../base/json.ts";
import { Unreachable } from "../../../services/comfy/http.ts";
import type { Context } from "../../../services/context.ts";
import type { Catalogue, NodeDef } from "../../../workflow/catalogue.ts";
import type { WorkflowFile } from "../../../workflow/document.ts";
import { type Survey, survey } from "../../../workflow/parameters/survey.ts";
import { nodeTypes, toDocument } from "../../../workflow/read.ts";
import { mediaKindOf } from "../../../workflow/validate/values.ts";
import { costOf, describePrice } from "../../cost/index.ts";
import type { Runtime } from "../../cost/runtime.ts";
import { openWorkflow } from "../open.ts";
import type { Entry } from "./entry.ts";

export interface Verdict extends Omit<Survey, "loaders" | "prompt"> {
  format?: WorkflowFile["format"];
  runtime: Runtime["runtime"];
  /** Of one run as it is saved, where it has paid nodes. */
  price?: string;
  /** Given its input files, nothing stands in the way. */
  runnable: boolean;
}

interface Kept {
  verdict: Verdict;
  version?: string;
  classes: string[];
  /** The classes whose definitions change when a model or a pack is installed. */
  changeable: string[];
  fingerprint: string;
}

const AT_ONCE = 8;
const NOTHING = { keys: [], media: [], missingTypes: [], missingModels: [] };
const fingerprints = new WeakMap<NodeDef, string>();

/** A loader of input files changes with every upload, which no verdict depends on. */
function fingerprintOf(name: string, def: NodeDef | undefined): string {
  if (def && !fingerprints.has(def)) {
    const loadsMedia = Object.entries(def.input.required ?? {}).some(([input, spec]) => mediaKindOf(name, input, spec));
    fingerprints.set(def, loadsMedia ? name : sha256(stringifyJson(def)).slice(0, 12));
  }
  return (def && fingerprints.get(def)) ?? "";
}

function fingerprint(classes: string[], catalogue: Catalogue): string {
  return classes.map((name) => fingerprintOf(name, catalogue.get(name))).join();
}

export function isReady(verdict: Verdict | undefined): boolean {
  return verdict?.runnable === true && verdict.runtime === "local";
}

/** A verdict stands while the workflow and the definitions of its classes stay the same. */
export class Judge {
  private readonly kept = new Map<string, Kept>();

  /** `since` is when the caller's request began: what is installed is read no earlier than that. */
  async verdicts(entries: Entry[], context: Context, since: number): Promise<Map<Entry, Verdict>> {
    const { catalogue, http } = context.comfy;
    // Comfy Cloud has only the whole catalogue, and nothing is installed there from here.
    const fresh = http.isCloud ? {} : { since };
    const earlier = entries.flatMap(({ ref }) => this.kept.get(ref) ?? []);
    await catalogue.of(
      earlier.flatMap((kept) => kept.changeable),
      fresh,
    );
    const current = await catalogue.of(earlier.flatMap((kept) => kept.classes));

    const verdicts = new Map<Entry, Verdict>();
    const queue = entries.values();
    const work = async (): Promise<void> => {
      for (const entry of queue) {
        const kept = this.kept.get(entry.ref);
        const stands =
          entry.version && kept?.version === entry.version && kept.fingerprint === fingerprint(kept.classes, current);
        verdicts.set(entry, stands ? kept.verdict : await this.judge(entry, context, fresh));
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    return verdicts;
  }

  private async judge({ ref, version }: Entry, context: Context, fresh: { since?: number }): Promise<Verdict> {
    context.signal.throwIfAborted();
    try {
      const { file } = await openWorkflow(ref, context);
      const classes = nodeTypes(file);
      const catalogue = await context.comfy.catalogue.of(classes, fresh);
      const { loaders, prompt, ...found } = survey(toDocument(file, catalogue), catalogue);
      const cost = await costOf([prompt], catalogue);
      const verdict = {
        ...found,
        format: file.format,
        runtime: cost.runtime,
        price: cost.usesApiNodes ? describePrice(cost) : undefined,
        runnable: [found.missingTypes, found.missingModels, found.faults].flat().length === 0,
      };
      const changeable = [...loaders, ...found.missingTypes];
      this.kept.set(ref, { verdict, version, classes, changeable, fingerprint: fingerprint(classes, catalogue) });
      return verdict;
    } catch (error) {
      if (!(error instanceof Refusal) || error instanceof Unreachable) throw error;
      return { ...NOTHING, faults: [messageOf(error)], runtime: "unknown", runnable: false };
    }
  }
}
