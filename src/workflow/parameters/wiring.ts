// A compiled workflow, seen as wires: what runs, and where each value comes from.
import { isObject } from "../../base/json.ts";
import { type Catalogue, type InputSpec, type NodeDef, typeName } from "../catalogue.ts";
import type { Compiled, Source } from "../compile/compiled.ts";
import type { Document } from "../document.ts";
import { joinedParts } from "../joined.ts";
import { isLink, type PromptNode } from "../prompt.ts";
import { type DeclaredInput, declaredInputs } from "../validate/declared.ts";
import { linkedNodes, upstreamOf } from "../validate/graph.ts";
import { splitOutputs } from "../validate/outputs.ts";
import { carriedInput, switchOf } from "./relays.ts";

/** One input of one prompt node. */
export interface Port {
  node: string;
  input: string;
}

/** An input, and the last input on the way back from it: a widget, or a link from a node that computes the value. */
export interface Slot {
  use: Port;
  origin: Port;
}

/** The override key that names exactly this input. */
export function keyOf({ node, input }: Port): string {
  return `${node}.${input}`;
}

const NO_NODE: PromptNode = { class_type: "", inputs: {} };
/** Settings that a node hands on when it has both an input and an output of that name. */
const REPEATED = ["seed", "steps", "cfg", "sampler_name", "scheduler", "width", "height", "length"];

/** An entry names a node by its id, or by a graph's UUID followed by the id. */
function formEntries({ extra }: Document): Set<string> {
  const inputs = isObject(extra?.linearData) ? extra.linearData.inputs : undefined;
  const entries = Array.isArray(inputs) ? inputs.filter(Array.isArray) : [];
  return new Set(entries.map(([id, name]) => `${/^(?:[\da-f-]{36}:)?([^:]*)/.exec(id)?.[1]}.${name}`));
}

export class Wiring {
  readonly compiled: Compiled;
  readonly catalogue: Catalogue;
  /** The outputs and all that feed them. */
  readonly feeding: Set<string>;
  /** Of those, the nodes that run: the side that a switch does not take is left out. */
  readonly active: Set<string>;
  /** Every input of the nodes that run, in the prompt's order. */
  readonly ports: Port[];
  readonly #declared = new Map<string, ReadonlyMap<string, DeclaredInput>>();
  readonly #origins = new Map<string, Port>();
  readonly #selections = new Map<string, string | undefined>();
  readonly #nodes: Map<string, PromptNode>;
  readonly #form: Set<string>;

  readonly #document: Document;
  #layers?: Wiring[];

  /** The nodes inside the `without` instances count as not running. */
  constructor(document: Document, compiled: Compiled, catalogue: Catalogue, without: string[] = []) {
    this.#document = document;
    this.compiled = compiled;
    this.catalogue = catalogue;
    const { prompt } = compiled;
    this.#nodes = new Map(Object.entries(prompt));
    this.#form = formEntries(document);
    const outputs = [...splitOutputs(prompt, catalogue).running, ...this.#uninstalledEnds()];
    this.feeding = upstreamOf(prompt, outputs);
    this.active = this.upstream(outputs);
    for (const id of without.length ? this.active : [])
      if (id.split(":").some((own) => without.includes(own))) this.active.delete(id);
    this.ports = Object.keys(prompt).flatMap((id) => (this.active.has(id) ? this.takenPorts(id) : []));
  }

  /** The workflow without those that were joined to it, then with each in turn, and last the whole. */
  get layers(): Wiring[] {
    const without = (_: string, at: number, parts: string[]): Wiring =>
      new Wiring(this.#document, this.compiled, this.catalogue, parts.slice(at));
    this.#layers ??= [...joinedParts(this.#document).map(without), this];
    return this.#layers;
  }

  node(id: string): PromptNode {
    return this.#nodes.get(id) ?? NO_NODE;
  }

  def(id: string): NodeDef | undefined {
    return this.catalogue.get(this.node(id).class_type);
  }

  portsOf(ids: Iterable<string>): Port[] {
    return [...ids].flatMap((node) => Object.keys(this.node(node).inputs).map((input) => ({ node, input })));
  }

  value({ node, input }: Port): unknown {
    return this.node(node).inputs[input];
  }

  source({ node, input }: Port): Source | undefined {
    return this.compiled.sources.get(node)?.get(input);
  }

  spec({ node, input }: Port): InputSpec | undefined {
    const def = this.def(node);
    if (def && !this.#declared.has(node)) this.#declared.set(node, declaredInputs(def, this.node(node).inputs));
    return this.#declared.get(node)?.get(input)?.spec;
  }

  /** The declared type; empty where the class or the input is unknown. */
  type(port: Port): string {
    return typeName(this.spec(port)?.[0] ?? "");
  }

  gives(id: string, ...types: string[]): boolean {
    return this.def(id)?.output?.some((type) => types.includes(typeName(type))) ?? false;
  }

  /** Whether the author put this input on the workflow's app-mode form. */
  onForm(port: Port): boolean {
    const source = this.source(port);
    if (!source || this.#form.size === 0) return false;
    const inner = port.node.split(":").at(-1);
    return this.#form.has(`${source.path.at(-1)}.${source.widget}`) || this.#form.has(`${inner}.${port.input}`);
  }

  slot(use: Port): Slot {
    return { use, origin: this.origin(use) };
  }

  /** A key that reaches the slot's widget: that of the input itself, unless something is computed on the way. */
  keyFor({ use, origin }: Slot): string {
    return keyOf(this.source(origin) && keyOf(this.origin(use)) !== keyOf(origin) ? origin : use);
  }

  /** Names the widget, or the computed output, behind a slot. Two slots have the same key when one edit changes both. */
  widgetKey({ origin }: Slot): string {
    const source = this.source(origin);
    return source ? `${source.path.join(":")}.${source.widget}` : `${this.value(origin)}`;
  }

  /** The inputs of a node that have an effect: on a switch, only the selector and the side that it takes. */
  takenPorts(node: string): Port[] {
    const chosen = this.#selection(node);
    const selector = chosen && switchOf(this.node(node))?.selector;
    return this.portsOf([node]).filter(({ input }) => !chosen || input === chosen || input === selector);
  }

  /** The node that an input is linked to. */
  feeder(port: Port): string | undefined {
    const value = this.value(port);
    return isLink(value) ? value[0] : undefined;
  }

  /** These nodes and all that run before them. */
  upstream(ids: Iterable<string>): Set<string> {
    return upstreamOf(this.compiled.prompt, ids, (_, id) => this.takenPorts(id).flatMap((p) => this.feeder(p) ?? []));
  }

  /** Follows links back through every node that only hands the value on. */
  origin(start: Port): Port {
    const trail = new Set<string>();
    let port = start;
    for (let next: Port | undefined = start; next && !trail.has(keyOf(next)); next = this.#stepBack(port)) {
      trail.add(keyOf(next));
      port = this.#origins.get(keyOf(next)) ?? next;
    }
    for (const key of trail) this.#origins.set(key, port);
    return port;
  }

  #stepBack(port: Port): Port | undefined {
    const link = this.value(port);
    if (!isLink(link)) return undefined;
    const [id, output] = link;
    const node = this.node(id);
    const input = this.#selection(id) ?? carriedInput(node, output) ?? this.#namesake(id, output);
    return input !== undefined && Object.hasOwn(node.inputs, input) ? { node: id, input } : undefined;
  }

  #namesake(id: string, output: number): string | undefined {
    const name = this.def(id)?.output_name?.[output]?.toLowerCase();
    return name && REPEATED.includes(name) ? name : undefined;
  }

  /** The input that a switch takes; undefined for any other node, and where the run itself decides. */
  #selection(id: string): string | undefined {
    if (this.#selections.has(id)) return this.#selections.get(id);
    // Set first, so that a switch wired to its own selector ends the search.
    this.#selections.set(id, undefined);
    const found = switchOf(this.node(id));
    if (!found) return undefined;
    const value = this.value(this.origin({ node: id, input: found.selector }));
    const chosen = isLink(value) ? undefined : found.chosen(value);
    if (chosen && chosen in this.node(id).inputs) this.#selections.set(id, chosen);
    return this.#selections.get(id);
  }

  /** An uninstalled node that feeds nothing may well be an output, and its workflow should still show parameters. */
  #uninstalledEnds(): string[] {
    const { prompt, missingTypes } = this.compiled;
    if (missingTypes.length === 0) return [];
    const used = new Set(Object.values(prompt).flatMap(linkedNodes));
    return Object.keys(prompt).filter((id) => !used.has(id) && !this.def(id));
  }
}
