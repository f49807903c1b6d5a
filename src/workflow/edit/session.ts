// A copy of a document while a list of operations is carried out on it.
import { Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { Catalogue } from "../catalogue.ts";
import type { Document, GraphNode, WorkflowFile } from "../document.ts";
import { ownGraph } from "../instances.ts";
import type { Widget } from "../nodes/widget.ts";
import { View } from "../view.ts";
import type { EditChange, NodeLabel } from "./changes.ts";
import { EditableGraph } from "./editable-graph.ts";
import { Ids } from "./ids.ts";
import { carryValues } from "./instance-values.ts";
import { findNode, findPort } from "./names.ts";

export type Parts = ReadonlyMap<string, WorkflowFile>;

export interface Placed {
  graph: EditableGraph;
  node: GraphNode;
}

/** A node, and perhaps one of its ports. */
export interface End extends Placed {
  port?: string;
}

/** `12:7 "KSampler"` */
export function describeNode({ id, title }: NodeLabel): string {
  return title === undefined ? id : `${id} ${quote(title, 40)}`;
}

export class EditSession {
  view: View;
  ids: Ids;
  readonly changes: EditChange[] = [];
  readonly aliases = new Map<string, string>();
  /** By id, the nodes that were added without a place, and where they stand for now. */
  readonly unplaced = new Map<string, GraphNode["pos"]>();
  /** Outer graphs come before those inside them. */
  readonly #open = new Map<string, { graph: EditableGraph; instance?: GraphNode; before: Widget[] }>();

  /** `parts` holds, by reference, the workflows that operations name. */
  constructor(
    document: Document,
    catalogue: Catalogue,
    readonly parts: Parts = new Map(),
  ) {
    this.view = new View(structuredClone(document), catalogue);
    this.ids = new Ids(this.view.document);
    this.view.measure(this.view.document);
  }

  /** Goes on with a copy that was edited elsewhere. */
  adopt(document: Document): void {
    this.view = new View(document, this.view.catalogue);
    this.ids = new Ids(document);
  }

  /** The graph inside these instances. Where others share it, this instance gets a copy of its own. */
  graph(path: string[]): EditableGraph {
    const key = JSON.stringify(path);
    const known = this.#open.get(key);
    if (known) return known.graph;
    const instance = path.length ? this.at(path).node : undefined;
    const graph = new EditableGraph(this.view, ownGraph(this.view, path), path, this.ids);
    this.#open.set(key, { graph, instance, before: instance ? this.view.widgets(instance) : [] });
    return graph;
  }

  at(path: string[]): Placed {
    const graph = this.graph(path.slice(0, -1));
    return { graph, node: graph.nodes.get(path.at(-1) as string) as GraphNode };
  }

  pathOf(name: string): string[] {
    return findNode(this.view, name, this.aliases).path;
  }

  /** Reads `node` or `node.port`. */
  end(name: string): End {
    const { path, port } = findPort(this.view, name, this.aliases);
    return { ...this.at(path), port };
  }

  alias(name: string | undefined, node: GraphNode): void {
    if (name === undefined) return;
    if (/^[\d:]*$/.test(name) || this.aliases.has(name)) {
      throw new Refusal(
        "invalid_argument",
        `${quote(name)} reads as an id or is taken. Give "as" a word of its own, such as "lora".`,
      );
    }
    this.aliases.set(name, String(node.id));
  }

  label({ graph, node }: Placed): NodeLabel {
    return { id: graph.idOf(node), title: graph.isBoundary(node) ? undefined : this.view.title(node) };
  }

  /** Saves the open graphs, which must not be used afterwards. */
  commit(): void {
    for (const { graph, instance, before } of [...this.#open.values()].reverse()) {
      graph.save();
      if (instance) carryValues(this.view, instance, before);
    }
    this.#open.clear();
    this.ids.save();
  }
}
