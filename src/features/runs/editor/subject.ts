// One prepared job, as the step that asks the editor looks at it.
import { isDeepStrictEqual } from "node:util";
import { keyFrom } from "../../../services/editor/memory.ts";
import type { Entry } from "../../../services/editor/question.ts";
import type { Catalogue } from "../../../workflow/catalogue.ts";
import { doubtsIn } from "../../../workflow/compile/doubts.ts";
import { type Compiled, compile } from "../../../workflow/compile/index.ts";
import { type Document, type GraphNode, graphsOf, subgraphsOf } from "../../../workflow/document.ts";
import type { Prepared } from "../../../workflow/parameters/index.ts";
import type { Problem } from "../../../workflow/problem.ts";
import { isLink, type Prompt } from "../../../workflow/prompt.ts";
import { unwrap } from "../../../workflow/validate/values.ts";
import { View } from "../../../workflow/view.ts";
import { getAt } from "../../../workflow/widgets.ts";

/** The workflow before any override, new seed or choice. */
export interface Saved {
  document: Document;
  catalogue: Catalogue;
  /** Its values are already what an editor once sent, as in an API file. Only what is typed now needs a script. */
  isAsSent: boolean;
}

type Place = Omit<Entry, "value">;

export const placeOf = ({ node, input }: Partial<Place>): string => `${node}.${input}`;

/** A negative seed is an order to the script, such as "draw one". */
export const isSeed = ({ input, value }: Entry): boolean => /seed/.test(input) && Number(value) >= 0;

/** Where things stand in the editor's window has no bearing on what it sends. */
const VIEW_KEYS = new Set(["ds", "frontendVersion", "revision"]);

/** A batch plans each row from the same document, so what depends on that alone is worked out once. */
const digests = new WeakMap<Document, { key: string; prompt: Prompt }>();

function digestOf({ document, catalogue }: Saved): { key: string; prompt: Prompt } {
  const { extra = {}, revision: _, ...graph } = document;
  const digest = digests.get(document) ?? {
    key: keyFrom(
      graph,
      Object.entries(extra).filter(([name]) => !VIEW_KEYS.has(name)),
    ),
    prompt: compile(document, catalogue, { random: () => 0 }).prompt,
  };
  digests.set(document, digest);
  return digest;
}

export class Subject {
  private compiled?: Compiled;
  private viewed?: View;

  constructor(
    readonly saved: Saved,
    readonly job: Prepared,
    /** Overrides of widgets that only a script knows. */
    readonly direct: Entry[],
  ) {}

  get view(): View {
    this.viewed ??= new View(this.job.document, this.saved.catalogue);
    return this.viewed;
  }

  /** The same for jobs of one workflow that differ only in their values. */
  get key(): string {
    const wiring = Object.entries(this.job.prompt).map(([id, { class_type, inputs }]) => [
      id,
      class_type,
      Object.entries(inputs).map(([name, value]) => (isLink(value) ? [name, value] : name)),
    ]);
    return keyFrom(digestOf(this.saved).key, this.saved.isAsSent, wiring, this.direct);
  }

  /** Every value that is not a link. */
  get values(): Entry[] {
    return Object.entries(this.job.prompt).flatMap(([node, { inputs }]) =>
      Object.entries(inputs).flatMap(([input, value]) => (isLink(value) ? [] : { node, input, value })),
    );
  }

  /** Those that are not as they were saved, or were asked for: we may have misread what was saved. */
  get changed(): Entry[] {
    const targets = new Set(this.job.applied.flatMap((override) => override.targets));
    return this.values.filter(
      (entry) => targets.has(placeOf(entry)) || !isDeepStrictEqual(this.savedValue(entry), entry.value),
    );
  }

  /** Signs in the file that we have misread a node. */
  get doubts(): Problem[] {
    return this.saved.isAsSent ? [] : doubtsIn(this.job.document, this.saved.catalogue);
  }

  savedValue({ node, input }: Place): unknown {
    return digestOf(this.saved).prompt[node]?.inputs[input];
  }

  /** As against a seed that we drew, or a file name that we respelt. */
  isOverridden({ node, input }: Place): boolean {
    const value = this.job.prompt[node]?.inputs[input];
    return this.job.applied.some((override) => isDeepStrictEqual(override.value, unwrap(value)));
  }

  /** The ids of the instances around a node, then its own. A node from an API file may have colons in its own. */
  pathOf(node: string): string[] {
    return this.view.index(this.job.document).nodes.has(node) ? [node] : node.split(":");
  }

  typeOf(node: string): string {
    return this.job.prompt[node]?.class_type ?? "";
  }

  /** What the widget behind an input holds, before any choice or date in it is filled in. */
  held({ node, input }: Place): unknown {
    this.compiled ??= compile(this.job.document, this.saved.catalogue);
    const source = this.compiled.sources.get(node)?.get(input);
    return source && getAt(this.view, source);
  }

  /** The job's document with the saved values back in the nodes of these types, so that the new can be typed. */
  untyped(types: ReadonlySet<string>): Document {
    const document = structuredClone(this.job.document);
    const before = new View(this.saved.document, this.saved.catalogue);
    const after = new View(document, this.saved.catalogue);
    const savedGraphs = subgraphsOf(this.saved.document);
    const namesIn = (view: View, node: GraphNode): string[] => view.widgets(node).map(({ name }) => name);
    for (const graph of graphsOf(document)) {
      const savedGraph = graph === document ? this.saved.document : savedGraphs.get(graph.id as string);
      for (const node of graph.nodes.filter(({ type }) => types.has(type))) {
        const old = savedGraph && before.index(savedGraph).nodes.get(String(node.id));
        // A row that we added has no widget to be typed into.
        if (old?.type !== node.type || !isDeepStrictEqual(namesIn(before, old), namesIn(after, node))) continue;
        node.widgets_values = old.widgets_values;
        node.widgets_values_named = old.widgets_values_named;
      }
    }
    return document;
  }
}
