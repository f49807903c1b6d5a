// A copy of a document that is being edited, and is compiled again only when it is read after an edit.
import type { Catalogue } from "../catalogue.ts";
import { type CompileOptions, compile } from "../compile/index.ts";
import type { Document, WidgetAddress } from "../document.ts";
import { isControlMode } from "../nodes/widget.ts";
import { getWidget, setWidget, widgetsOf } from "../widgets.ts";
import type { Splice } from "./plan.ts";
import { splice } from "./splice.ts";
import { type Port, Wiring } from "./wiring.ts";

export class Draft {
  readonly document: Document;
  readonly catalogue: Catalogue;
  readonly random: () => number;
  readonly #now: Date;
  #wiring?: Wiring;

  constructor(document: Document, catalogue: Catalogue, options: CompileOptions) {
    this.document = structuredClone(document);
    this.catalogue = catalogue;
    this.random = options.random ?? Math.random;
    this.#now = options.now ?? new Date();
  }

  get wiring(): Wiring {
    const { document, catalogue, random } = this;
    this.#wiring ??= new Wiring(document, compile(document, catalogue, { random, now: this.#now }), catalogue);
    return this.#wiring;
  }

  get(address: WidgetAddress): unknown {
    return getWidget(this.document, this.catalogue, address);
  }

  set(address: WidgetAddress, value: unknown): void {
    setWidget(this.document, this.catalogue, address, value);
    this.#wiring = undefined;
  }

  splice(addition: Splice): void {
    splice(this.document, this.catalogue, addition);
    this.#wiring = undefined;
  }

  /** Stops the editor, and later runs, from moving this value. A promoted widget's control is on the inner node. */
  fix(source: WidgetAddress, { node, input }: Port): void {
    for (const { path, widget } of [source, { path: node.split(":"), widget: input }]) {
      const widgets = widgetsOf(this.document, this.catalogue, path);
      const control = widgets[widgets.findIndex(({ name }) => name === widget) + 1];
      if (control?.editorOnly && (isControlMode(control.value) || control.value === true)) {
        this.set({ path, widget: control.name }, "fixed");
        return;
      }
    }
  }

  /** The names behind a node's `widgets_values`, by position. */
  widgetNames(path: string[]): string[] {
    const saved = widgetsOf(this.document, this.catalogue, path).filter((widget) => !widget.declared?.kind?.unsaved);
    const names: string[] = [];
    const indexed = saved.some(({ index }) => index !== undefined);
    for (const [position, { name, index }] of saved.entries()) names[indexed ? (index ?? -1) : position] = name;
    return names;
  }
}
