// Most of the gallery cannot run for want of a model. That shows in a template's loaders, at a fraction of a compile's cost.
import { pool } from "../../../base/async.ts";
import { Refusal } from "../../../base/errors.ts";
import { Unreachable } from "../../../base/net/errors.ts";
import type { Context } from "../../../services/context.ts";
import { baseName } from "../../../services/hubs/hub.ts";
import type { NodeDef } from "../../../workflow/catalogue.ts";
import { type Document, type Graph, type GraphNode, isActive, subgraphsOf } from "../../../workflow/document.ts";
import { isModelFile } from "../../../workflow/validate/values.ts";
import { openWorkflow } from "../open.ts";
import type { Entry, Medium } from "./entry.ts";
import { AT_ONCE, freshness } from "./readiness.ts";
import { shapeOf } from "./shape.ts";

/** Of a template that cannot run. */
export interface Glance {
  missingModels: string[];
  media: Medium[];
}

interface Loads {
  models: { loader: string; name: string }[];
  media: Medium[];
}

const modelsOf = (node: GraphNode): string[] => Object.values(node.widgets_values ?? []).filter(isModelFile);
const isWired = ({ outputs = [] }: GraphNode): boolean => outputs.some(({ links }) => links?.length);

/** Undefined where a subgraph's node names another model than the loader inside it, which takes a compile to settle. */
function loadsOf(document: Document): Loads | undefined {
  const subgraphs = subgraphsOf(document);
  const activeIn = ({ nodes }: Graph, above: string[]): GraphNode[] =>
    nodes.filter(isActive).flatMap((node) => {
      const inner = !above.includes(node.type) && subgraphs.get(node.type);
      return inner ? [node, ...activeIn(inner, [...above, node.type])] : [node];
    });
  const { outer = [], plain = [] } = Object.groupBy(activeIn(document, []), ({ type }) =>
    subgraphs.has(type) ? "outer" : "plain",
  );
  const wired = plain.filter(isWired);
  const models = wired.flatMap((node) => modelsOf(node).map((name) => ({ loader: node.type, name })));
  if (outer.flatMap(modelsOf).some((name) => !models.some((model) => model.name === name))) return undefined;
  return { models, media: wired.flatMap(({ type }) => (/mask/i.test(type) ? [] : shapeOf([type]).takes)) };
}

const offered = new WeakMap<NodeDef, Set<string>>();

/** At any depth of its definition, and in any subfolder. */
function offers(loader: NodeDef, name: string): boolean {
  const namesIn = (value: unknown): string[] =>
    isModelFile(value)
      ? [baseName(value)]
      : typeof value === "object"
        ? Object.values(value ?? []).flatMap(namesIn)
        : [];
  const names = offered.get(loader) ?? new Set(namesIn(loader.input));
  offered.set(loader, names);
  return names.has(baseName(name));
}

export class Glances {
  private readonly read = new WeakMap<Entry, Loads | undefined>();

  /** Those of the gallery's free templates that lack a model. What is installed is read no earlier than `since`. */
  async lacking(entries: Entry[], context: Context, since: number): Promise<Map<Entry, Glance>> {
    const lacking = new Map<Entry, Glance>();
    const free = entries.filter(({ origin, hosted }) => origin === "template" && !hosted);
    await pool(free, AT_ONCE, async (entry) => {
      const { models = [], media = [] } = (await this.loadsOf(entry, context)) ?? {};
      const classes = models.map(({ loader }) => loader);
      const loaders = await context.comfy.catalogue.of(classes, freshness(context, since));
      if (classes.some((name) => !loaders.has(name))) return;
      const missing = models.filter(({ loader, name }) => !offers(loaders.get(loader) as NodeDef, name));
      if (missing.length) lacking.set(entry, { missingModels: [...new Set(missing.map(({ name }) => name))], media });
    });
    return lacking;
  }

  private async loadsOf(entry: Entry, context: Context): Promise<Loads | undefined> {
    if (this.read.has(entry)) return this.read.get(entry);
    context.signal.throwIfAborted();
    try {
      const { file } = await openWorkflow(entry.ref, context);
      this.read.set(entry, file.format === "ui" ? loadsOf(file.document) : undefined);
    } catch (error) {
      // The whole check says why it cannot be read.
      if (!(error instanceof Refusal) || error instanceof Unreachable) throw error;
    }
    return this.read.get(entry);
  }
}
