// A copy of a document that is being edited, and is compiled again only when it is read after an edit.
import type { Catalogue } from "../catalogue.ts";
import { type CompileOptions, compile } from "../compile/index.ts";
import type { Document, GraphNode, WidgetAddress } from "../document.ts";
import type { Random } from "../draws.ts";
import { nodeAt, ownGraph } from "../instances.ts";
import { View } from "../view.ts";
import { controlAddress, writeAt } from "../widgets.ts";
import { type Additions, addBeside, pathOf, spliceNode } from "./add-node.ts";
import type { Splice } from "./plan.ts";
import { Wiring } from "./wiring.ts";

export class Draft {
  readonly view: View;
  readonly random: Random;
  readonly #now: Date;
  #wiring?: Wiring;

  constructor(document: Document, catalogue: Catalogue, options: CompileOptions = {}) {
    this.view = new View(structuredClone(document), catalogue);
    this.random = options.random ?? Math.random;
    this.#now = options.now ?? new Date();
  }

  get wiring(): Wiring {
    const { document, catalogue } = this.view;
    const options = { random: this.random, now: this.#now };
    this.#wiring ??= new Wiring(document, compile(document, catalogue, options), catalogue);
    return this.#wiring;
  }

  /** The value as it is saved, before any choice or date in it is filled in. */
  get({ path, widget }: WidgetAddress): unknown {
    return this.view.widget(nodeAt(this.view, path).node, widget)?.value;
  }

  set(address: WidgetAddress, value: unknown): void {
    writeAt(this.view, address, value);
    this.#wiring = undefined;
  }

  splice(addition: Splice): void {
    this.addBeside(addition.output[0], (additions) => spliceNode(additions, addition));
  }

  addBeside(promptId: string, build: (additions: Additions) => void): void {
    addBeside(this.view, promptId, build);
    this.#wiring = undefined;
  }

  /** For a change to a node that is no value of a widget it has, such as one more row. */
  edit(promptId: string, change: (node: GraphNode) => void): void {
    const path = pathOf(this.view, promptId);
    ownGraph(this.view, path.slice(0, -1));
    change(nodeAt(this.view, path).node);
    this.view.forgetWidgets();
    this.#wiring = undefined;
  }

  /** Stops the editor, and later runs, from moving this value. */
  fix(address: WidgetAddress): void {
    const control = controlAddress(this.view, address);
    if (control) this.set(control, "fixed");
  }

  /** The names behind a node's `widgets_values`, by position. */
  widgetNames(path: string[]): string[] {
    const widgets = this.view.widgets(nodeAt(this.view, path).node);
    if (widgets.every(({ index }) => index === undefined)) return widgets.map(({ name }) => name);
    const names: string[] = [];
    for (const { name, index } of widgets) if (index !== undefined) names[index] = name;
    return names;
  }
}
