// Follows an input upstream, past everything that exists only in the editor, to what really feeds it.
import { BOUNDARY, type Graph, type GraphNode, MODE, type Subgraph } from "../document.ts";
import { quirkOf } from "../nodes/quirks.ts";
import type { Widget } from "../nodes/widget.ts";
import { isGroupNode } from "../view.ts";
import { bypassInput } from "./bypass.ts";
import { broadcastLinks, type Origin, OUTPUTS } from "./everywhere.ts";
import type { Scope } from "./scope.ts";

export interface WidgetFeed {
  scope: Scope;
  node: GraphNode;
  widget: Widget;
  /** It is shown on a subgraph instance. The editor sends such text without expanding it. */
  promoted?: boolean;
}

export type Feed = WidgetFeed | { scope: Scope; node: GraphNode; output: number } | "loop" | undefined;

/** An input to go on from. Without a type, the one already being looked for stays. */
interface Step {
  scope: Scope;
  node: GraphNode;
  input: string | undefined;
  type?: string;
}

export class Tracer {
  readonly #broadcasts = new Map<Graph, ReturnType<typeof broadcastLinks>>();
  readonly #setters = new Map<Graph, Map<unknown, GraphNode>>();
  /** Results by the pass-through outputs on the way, so that a long chain is walked once. */
  readonly #known = new Map<string, Feed>();

  broadcasts({ view, graph }: Scope): ReturnType<typeof broadcastLinks> {
    let links = this.#broadcasts.get(graph);
    if (!links) {
      links = broadcastLinks(view, graph);
      this.#broadcasts.set(graph, links);
    }
    return links;
  }

  /** The widget that decides one of a node's own, unless a link does. */
  own(scope: Scope, node: GraphNode, widget: Widget): WidgetFeed {
    const { outer, view } = scope;
    if (!outer || !scope.proxied.get(String(node.id))?.some((entry) => entry[1] === widget.name))
      return { scope, node, widget };
    const held = view.widget(outer.instance, `${node.id}:${widget.name}`);
    return held
      ? { ...this.own(outer.scope, outer.instance, held), promoted: true }
      : { scope, node, widget, promoted: true };
  }

  /** Undefined when nothing feeds the input, so that its own widget, if it has one, decides. */
  trace(scope: Scope, node: GraphNode, input: string, type: string): Feed {
    const passed: string[] = [];
    const feed = this.#walk({ scope, node, input, type }, passed);
    for (const key of passed) this.#known.set(key, feed);
    return feed;
  }

  #origin({ scope, node, input }: Step): Origin | undefined {
    const broadcast = this.broadcasts(scope)
      .get(node)
      ?.get(input as string);
    return broadcast ?? scope.index.links.get(node.inputs?.find((slot) => slot?.name === input)?.link as number);
  }

  #walk(start: Step, passed: string[]): Feed {
    let { scope, type = "*" } = start;
    let origin = this.#origin(start);
    while (origin) {
      const slot = Number(origin.origin_slot);
      let step: Step | undefined;
      if (scope.outer && Number(origin.origin_id) === BOUNDARY.input) {
        const input = (scope.graph as Subgraph).inputs?.[slot]?.name;
        step = { scope: scope.outer.scope, node: scope.outer.instance, input };
        if (!this.#origin(step)) return this.#instanceWidget(step, scope.graph as Subgraph);
      } else {
        const node = scope.index.nodes.get(String(origin.origin_id));
        if (!node) return undefined;
        const role = quirkOf(node)?.role;
        // A primitive writes to the widgets that it is linked to directly, whatever its mode.
        if (role === "primitive") return passed.length === 0 ? this.#primitive(scope, node) : undefined;
        if (node.mode === MODE.muted) return undefined;
        const inner = node.mode === MODE.bypassed ? undefined : scope.inside(node);
        if (!inner && !role && node.mode !== MODE.bypassed) return { scope, node, output: slot };

        const key = `${scope.idOf(node)}/${slot}/${type}`;
        if (this.#known.has(key)) return this.#known.get(key);
        this.#known.set(key, "loop");
        passed.push(key);
        if (inner) {
          const output = (inner.graph as Subgraph).outputs?.[slot]?.name as string;
          [scope, origin] = [inner, inner.index.leaving[slot] ?? this.broadcasts(inner).get(OUTPUTS)?.get(output)];
          continue;
        }
        step = this.#through(scope, node, slot, type);
        if (!step) return undefined;
      }
      [scope, type, origin] = [step.scope, step.type ?? type, this.#origin(step)];
    }
    return undefined;
  }

  #instanceWidget({ scope, node, input }: Step, subgraph: Subgraph): Feed {
    const widget = scope.view.widget(node, input as string);
    return widget && { ...this.own(scope, node, widget), promoted: !isGroupNode(subgraph) };
  }

  #primitive(scope: Scope, node: GraphNode): Feed {
    // In a group node, the primitive's value is one of the group's widgets.
    if (this.#origin({ scope, node, input: "value" })) return this.#walk({ scope, node, input: "value" }, []);
    const widget = scope.view.widget(node, "value");
    return widget?.value === undefined ? undefined : this.own(scope, node, widget);
  }

  #through(scope: Scope, node: GraphNode, slot: number, type: string): Step | undefined {
    const { view } = scope;
    if (node.mode === MODE.bypassed) {
      const input = bypassInput(view, node, slot, type);
      return input && { scope, node, input: input.name, type: input.type };
    }
    const role = quirkOf(node)?.role;
    if (role !== "get") return role === "inert" ? undefined : { scope, node, input: node.inputs?.[0]?.name };
    const name = view.widget(node, "name")?.value;
    for (let around: Scope | undefined = scope; around; around = around.outer?.scope) {
      const setter = this.#settersIn(around).get(name);
      if (setter) return { scope: around, node: setter, input: setter.inputs?.[0]?.name };
    }
    return undefined;
  }

  #settersIn({ view, graph }: Scope): Map<unknown, GraphNode> {
    let setters = this.#setters.get(graph);
    if (!setters) {
      const nodes = graph.nodes.filter((node) => quirkOf(node)?.role === "set");
      setters = new Map(nodes.reverse().map((node) => [view.widget(node, "name")?.value, node]));
      this.#setters.set(graph, setters);
    }
    return setters;
  }
}
