// One reading of the canvas, and the changes that are made on the strength of it.
import { callPage } from "../comfy/bridge.ts";
import type { Context } from "../context.ts";
import { Refusal } from "../errors.ts";
import { isObject } from "../json.ts";
import type { ValueChange } from "../library/opened.ts";
import { quote } from "../text.ts";
import { type Document, type Graph, type GraphNode, subgraphsOf } from "../workflow/document.ts";
import { differences } from "./differences.ts";
import { merge } from "./merge.ts";
import { type Change, changePage } from "./once.ts";
import type { Applied, Reading } from "./page.ts";
import { isSame, type Sight, see } from "./seen.ts";

/** Someone who types without a pause can spoil each attempt. */
const ATTEMPTS = 4;
const EDITED = "the canvas has that edit";

function locate(document: Document, path: string[]): { subgraph?: string; node?: GraphNode } {
  const subgraphs = subgraphsOf(document);
  let found: { subgraph?: string; node?: GraphNode } = {};
  for (const id of path) {
    const subgraph = found.node?.type;
    const graph: Graph | undefined = subgraph ? subgraphs.get(subgraph) : document;
    found = { subgraph, node: graph?.nodes.find((node) => String(node.id) === id) };
  }
  return found;
}

/** A value for the page to set by name. One that is compound, or brings other widgets with it, takes a load. */
function settable(before: Document, after: Document, { path, widget, value }: ValueChange): object | undefined {
  const { subgraph, node } = locate(before, path);
  const [old = {}, edited = {}] = [node, locate(after, path).node].map((each) => each?.widgets_values_named);
  const was = old[widget];
  const isPlain = [was, value].every((each) => each !== undefined && !isObject(each) && !Array.isArray(each));
  const keepsWidgets = Object.keys(old).join() === Object.keys(edited).join();
  return isPlain && keepsWidgets ? { subgraph, node: node?.id, name: widget, was, value } : undefined;
}

export class Session {
  private constructor(
    readonly context: Context,
    readonly reading: Reading,
    readonly tab: string,
    /** It names the tab only where there is a choice. */
    readonly ref: string,
    private readonly name: string,
    private readonly seenBefore: Sight | undefined,
  ) {}

  /** `name` is a browser tab's, or empty for the one that was focused last. */
  static async open(name: string, context: Context): Promise<Session> {
    const { result, tab, tabCount } = await callPage<Reading>(context, "read", {}, { tab: name || undefined });
    const before = await see(context, name, { tab, workflow: result.workflow });
    return new Session(context, result, tab, `canvas:${tabCount > 1 ? tab : ""}`, name, before);
  }

  /** Sends a change that is meant for the workflow which the agent has been looking at. */
  async change<T = Applied>(method: string, params: object, options: Omit<Change, "tab">): Promise<T> {
    const { context, tab, reading, seenBefore } = this;
    if (seenBefore && !isSame(seenBefore, { tab, workflow: reading.workflow })) {
      await see(context, this.name, seenBefore);
      const where = seenBefore.tab === tab ? "" : ` in browser tab ${tab} (before: canvas:${seenBefore.tab})`;
      throw new Refusal(
        `Nothing was done: since the canvas was last read, the user has switched to ${quote(reading.name)}${where}. If that one is meant, read it with comfyui_get_workflow first; if not, switch back with comfyui_canvas.`,
      );
    }
    return this.send(method, params, options);
  }

  /** Sends a change that is right whichever workflow the agent saw last. */
  send<T = Applied>(method: string, params: object, options: Omit<Change, "tab">): Promise<T> {
    const { context, tab, reading } = this;
    return changePage<T>(context, method, { ...params, workflow: reading.workflow }, { ...options, tab });
  }

  /** Applies an edit of the graph that was read, keeping whatever the user has done since. */
  async put(edited: Document, changes: ValueChange[] | undefined): Promise<string[]> {
    const base = this.reading.graph;
    const values = changes?.map((change) => settable(base, edited, change));
    let now: Applied = this.reading;
    if (values?.every(Boolean)) {
      now = await this.change("setValues", { values }, { effect: EDITED });
      if (!now.stale) return differences(edited, await this.graphOf(now), base);
    }
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const graph = now === this.reading ? edited : merge(base, edited, await this.graphOf(now));
      now = await this.change("put", { graph, stamp: now.stamp }, { effect: EDITED });
      if (!now.stale) return differences(graph, await this.graphOf(now));
    }
    throw new Refusal("Nothing was changed: the user is editing the graph right now. Try again in a moment.");
  }

  async travel(direction: "undo" | "redo"): Promise<string> {
    const now = await this.change("travel", { direction }, { effect: `one step was ${direction}ne` });
    const count = (await this.graphOf(now)).nodes.length;
    return `One step was ${direction}ne in ${quote(now.name)}, which now has ${count} nodes.`;
  }

  async graphOf({ graph }: Applied): Promise<Document> {
    return graph ?? (await callPage<Reading>(this.context, "read", {}, { tab: this.tab })).result.graph;
  }
}
