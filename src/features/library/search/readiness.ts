// Whether a workflow would run on the server as it is now, and if not, what it lacks.

import { pool } from "../../../base/async.ts";
import { messageOf, Refusal } from "../../../base/errors.ts";
import { sha256 } from "../../../base/hash.ts";
import { stringifyJson } from "../../../base/json.ts";
import { Unreachable } from "../../../base/net/errors.ts";
import { clip, formatBytes, quote } from "../../../base/text.ts";
import type { Freshness } from "../../../services/comfy/catalogue.ts";
import type { Context } from "../../../services/context.ts";
import type { Catalogue, NodeDef } from "../../../workflow/catalogue.ts";
import type { WorkflowFile } from "../../../workflow/document.ts";
import { type Survey, survey } from "../../../workflow/parameters/survey.ts";
import { nodeTypes, toDocument } from "../../../workflow/read.ts";
import { mediaKindOf } from "../../../workflow/validate/values.ts";
import { type Cost, costOf } from "../../cost/index.ts";
import { openWorkflow } from "../open.ts";
import type { Entry } from "./entry.ts";

export interface Readiness extends Omit<Survey, "loaders" | "prompt"> {
  format?: WorkflowFile["format"];
  nodeCount?: number;
  /** Of one run as it is saved. Unset, like `format`, if the workflow cannot be read. */
  cost?: Cost;
  /** Given its input files, nothing stands in the way. */
  runnable: boolean;
}

interface Cached {
  readiness: Readiness;
  version?: string;
  classes: string[];
  /** The classes whose definitions change when a model or a node pack is installed. */
  changeable: string[];
  fingerprint: string;
}

export const AT_ONCE = 8;
const NOTHING = { keys: [], media: [], missingTypes: [], missingModels: [] };
const fingerprints = new WeakMap<NodeDef, string>();

/** A loader of input files changes with every upload, which has no bearing on readiness. */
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

export function isReady(readiness: Readiness | undefined): boolean {
  return readiness?.runnable === true && readiness.cost?.runtime === "local";
}

/** Such as `lacks 3 models`: the reason that both a search result and the refusal of `auto:` give. */
export function describeLack(
  {
    missingTypes = [],
    missingModels = [],
    faults = [],
  }: Partial<Pick<Readiness, "missingTypes" | "missingModels" | "faults">>,
  bytes?: number,
): string {
  const some = (names: string[], kind: string): string =>
    names.length > 2 ? `${names.length} ${kind}s` : names.map((name) => `${kind} ${quote(name, 60)}`).join(", ");
  const size = missingModels.length && bytes ? ` (its models total ${formatBytes(bytes)})` : "";
  const lacks = [some(missingTypes, "node type"), some(missingModels, "model") + size].filter(Boolean);
  return lacks.length ? `lacks ${lacks.join(", ")}` : `would fail: ${clip(faults[0] ?? "", 120)}`;
}

/** Comfy Cloud has only the whole catalogue, and nothing is installed there from here. */
export function freshness({ comfy }: Context, since: number): Freshness {
  return comfy.server.dialect === "comfyui" ? { since } : {};
}

/** Checks a workflow again only when it, or the definition of one of its classes, has changed. */
export class ReadinessCache {
  private readonly kept = new Map<string, Cached>();

  /** `since` is when the caller's request began: what is installed is read no earlier than that. */
  async of(entries: Entry[], context: Context, since: number): Promise<Map<Entry, Readiness>> {
    const { catalogue } = context.comfy;
    const fresh = freshness(context, since);
    const earlier = entries.flatMap(({ ref }) => this.kept.get(ref) ?? []);
    await catalogue.of(
      earlier.flatMap((kept) => kept.changeable),
      fresh,
    );
    const current = await catalogue.of(earlier.flatMap((kept) => kept.classes));

    const checked = new Map<Entry, Readiness>();
    await pool(entries, AT_ONCE, async (entry) => {
      const kept = this.kept.get(entry.ref);
      const isCurrent =
        entry.version && kept?.version === entry.version && kept.fingerprint === fingerprint(kept.classes, current);
      checked.set(entry, isCurrent ? kept.readiness : await this.check(entry, context, fresh));
    });
    return checked;
  }

  private async check({ ref, version }: Entry, context: Context, fresh: Freshness): Promise<Readiness> {
    context.signal.throwIfAborted();
    try {
      const { file } = await openWorkflow(ref, context);
      const classes = nodeTypes(file);
      const catalogue = await context.comfy.catalogue.of(classes, fresh);
      const { loaders, prompt, ...found } = survey(toDocument(file, catalogue), catalogue);
      const cost = await costOf([prompt], catalogue);
      const readiness = {
        ...found,
        format: file.format,
        nodeCount: Object.keys(prompt).length,
        cost,
        runnable: [found.missingTypes, found.missingModels, found.faults].flat().length === 0,
      };
      const changeable = [...loaders, ...found.missingTypes];
      this.kept.set(ref, { readiness, version, classes, changeable, fingerprint: fingerprint(classes, catalogue) });
      return readiness;
    } catch (error) {
      if (!(error instanceof Refusal) || error instanceof Unreachable) throw error;
      return { ...NOTHING, faults: [messageOf(error)], runnable: false };
    }
  }
}
