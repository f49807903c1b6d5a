// Changing nodes' modes, with all that rgthree's repeaters and relays would then change in the editor.
import { Refusal } from "../../base/errors.ts";
import type { Scope } from "../compile/scope.ts";
import { type GraphNode, isActive, MODE } from "../document.ts";
import { nodeAt, ownGraph } from "../instances.ts";
import { groupHolds } from "../layout/boxes.ts";
import { isGroupNode, type View } from "../view.ts";
import { linkedTo, RELAY, REPEATER, relayedMode } from "./rgthree.ts";

/** No relay that comes to rest changes a node this often. */
const MOST_FLIPS = 50;

const modeOf = (node: GraphNode): number => (isActive(node) ? MODE.active : (node.mode as number));

export class Modes {
  /** By id, the mode that each changed node had at first. */
  readonly #before = new Map<string, { path: string[]; mode: number; flips: number }>();
  readonly #unsettled = new Map<string, string[]>();

  constructor(private readonly view: View) {}

  /** The ids of the nodes whose mode is now another. */
  get changed(): string[] {
    const entries = [...this.#before];
    return entries.filter(([, { path, mode }]) => modeOf(nodeAt(this.view, path).node) !== mode).map(([id]) => id);
  }

  /** With `deep`, the nodes inside a subgraph follow its instance, as they do when rgthree switches it. */
  set(path: string[], mode: number, deep: boolean): void {
    if (modeOf(nodeAt(this.view, path).node) !== mode) this.#change(path, mode);
    const inner = this.view.contents(nodeAt(this.view, path).node);
    if (!inner || isGroupNode(inner)) return;
    // An instance that was switched off together with its inside would otherwise come back empty.
    if (deep || (mode === MODE.active && !inner.nodes.some(isActive)))
      for (const { id } of inner.nodes) this.set([...path, String(id)], mode, deep);
  }

  /** A relay looks at its inputs only once a click has had all its other effects. */
  settle(): void {
    for (const [id, path] of this.#unsettled) {
      this.#unsettled.delete(id);
      const { scope, node } = nodeAt(this.view, path);
      for (const relay of scope.graph.nodes.filter(({ type }) => type === RELAY)) {
        const watched = linkedTo(scope, relay);
        if (watched.includes(node)) this.#relay(scope, relay, watched.map(modeOf));
      }
    }
  }

  #change(path: string[], mode: number): void {
    ownGraph(this.view, path.slice(0, -1));
    const { scope, node } = nodeAt(this.view, path);
    const id = path.join(":");
    const before = this.#before.get(id) ?? { path, mode: modeOf(node), flips: 0 };
    if (++before.flips > MOST_FLIPS)
      throw new Refusal("invalid_workflow", `Relays switch node ${id} on and off for ever. Unlink one of them.`);
    this.#before.set(id, before);
    this.#unsettled.set(id, path);
    node.mode = mode;
    if (node.type === RELAY && linkedTo(scope, node).length === 0) this.#relay(scope, node, [mode]);
    if (node.type === REPEATER) for (const other of repeatedBy(scope, node)) this.set(scope.pathOf(other), mode, true);
  }

  #relay(scope: Scope, relay: GraphNode, modes: number[]): void {
    const mode = relayedMode(relay, modes);
    if (mode === undefined) return;
    for (const node of scope.graph.nodes)
      if (node.type === REPEATER && linkedTo(scope, node).includes(relay)) this.set(scope.pathOf(node), mode, true);
  }
}

/** A repeater's inputs, or if it has none, the groups that it lies in. */
function repeatedBy(scope: Scope, repeater: GraphNode): GraphNode[] {
  const linked = linkedTo(scope, repeater).filter(({ type }) => type !== RELAY);
  if (linked.length) return linked;
  const groups = scope.graph.groups?.filter((group) => groupHolds(group, repeater)) ?? [];
  return scope.graph.nodes.filter((node) => node !== repeater && groups.some((group) => groupHolds(group, node)));
}
