// New ids. The editor wants each to be unique across the root and all subgraphs, and renumbers them otherwise.
import { isObject } from "../../base/json.ts";
import { type Document, type Graph, graphsOf, linkOf } from "../document.ts";

const KINDS = {
  node: { root: "last_node_id", state: "lastNodeId", used: (graph: Graph) => graph.nodes.map(({ id }) => id) },
  link: {
    root: "last_link_id",
    state: "lastLinkId",
    // An input can still name a link that is gone.
    used: (graph: Graph) => [
      ...(graph.links ?? []).map((link) => link && linkOf(link).id),
      ...graph.nodes.flatMap(({ inputs }) => inputs?.map((input) => input?.link) ?? []),
    ],
  },
  group: { root: undefined, state: "lastGroupId", used: (graph: Graph) => graph.groups?.map(({ id }) => id) ?? [] },
};

type Kind = (typeof KINDS)[keyof typeof KINDS];

export class Ids {
  readonly #last = new Map<Kind, number>();

  constructor(private readonly document: Document) {}

  nextNode(): number {
    return this.#next(KINDS.node);
  }

  nextLink(): number {
    return this.#next(KINDS.link);
  }

  nextGroup(): number {
    return this.#next(KINDS.group);
  }

  /** Brings the document's counters up to date. */
  save(): void {
    for (const [{ root, state }, last] of this.#last) {
      if (root && this.document.version !== 1) this.document[root] = last;
      for (const graph of graphsOf(this.document)) if (isObject(graph.state)) graph.state[state] = last;
    }
  }

  #next(kind: Kind): number {
    const counters = (graph: Graph): unknown[] => [
      graph[kind.root ?? ""],
      isObject(graph.state) && graph.state[kind.state],
    ];
    const last =
      this.#last.get(kind) ??
      graphsOf(this.document)
        .flatMap((graph) => [...counters(graph), ...kind.used(graph)].map(Number))
        .reduce((most, id) => (Number.isSafeInteger(2 * id) ? Math.max(most, Math.ceil(id)) : most), 0);
    this.#last.set(kind, last + 1);
    return last + 1;
  }
}
