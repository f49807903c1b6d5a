// Another workflow as one node of this one, for `add` and `insert` with a `workflow_ref`.
import { Refusal } from "../../../base/errors.ts";
import { quote } from "../../../base/text.ts";
import type { GraphNode, Subgraph } from "../../document.ts";
import { escapeLifted } from "../../for-editor.ts";
import { JOINED_PROPERTY } from "../../joined.ts";
import { fittingSize } from "../../layout/size.ts";
import { proxiesOf } from "../../nodes/promoted.ts";
import { listInputsFirst } from "../../nodes/write.ts";
import { toDocument } from "../../read.ts";
import type { View } from "../../view.ts";
import { unlinked } from "../editable-graph.ts";
import type { Operation } from "../operations.ts";
import { inletsOf } from "../ports.ts";
import type { EditSession, Placed } from "../session.ts";
import { inOrder, setValues } from "../values.ts";
import { enclose } from "./enclose.ts";
import { renumber } from "./renumber.ts";

/** The instance, not yet in any graph. Its definitions are in the document. */
export function createPart(session: EditSession, ref: string, { title, as }: Operation): GraphNode {
  const { view } = session;
  const file = session.parts.get(ref);
  if (!file) throw new Refusal("not_found", `There is no ${quote(ref)}.`);
  const saved = toDocument(file, view.catalogue);
  const name = ref.replace(/^.*[:/\\](?=.)|\.\w+$/g, "");
  const { instance, document } = enclose(escapeLifted(structuredClone(saved), view.catalogue), view.catalogue, name);
  for (const subgraph of renumber(instance, document, session.ids)) view.define(subgraph);
  // In an older file, the editor fills an input that the instance does not list with the value of another.
  const widgets = view.widgets(instance);
  const hasValues = Object.keys(instance.widgets_values ?? []).length > 0;
  if (hasValues && proxiesOf(instance).length && widgets.some(({ index }) => index === undefined)) {
    listInputsFirst(instance, view.contents(instance) as Subgraph, widgets);
    view.forgetWidgets();
  }
  instance.properties = { ...instance.properties, [JOINED_PROPERTY]: instance.id };
  if (title) instance.title = title;
  instance.size = fittingSize(view, instance);
  session.alias(as, instance);
  return unlinked(instance);
}

/** What the instance shows. In an older file some of its widgets are those of inner nodes, which hold the values. */
function shownBy(view: View, instance: GraphNode): { name: string; value: unknown; inner: string[]; widget: string }[] {
  const subgraph = view.contents(instance);
  const own = view.widgets(instance);
  const proxied = proxiesOf(instance).flatMap(([id, widget]) => {
    const node = subgraph && view.index(subgraph).nodes.get(id);
    const found = node && view.widget(node, widget);
    if (!found || own.some(({ inner }) => inner?.[0] === id && inner[1] === widget)) return [];
    return { name: widget === "value" ? view.title(node) : widget, value: found.value, inner: [id], widget };
  });
  return [...own.map(({ name, value }) => ({ name, value, inner: [], widget: name })), ...proxied];
}

/** Once it is in place: sets its values, and tells what else can be set and linked. */
export function finishPart(session: EditSession, { graph, node }: Placed, { values = {} }: Operation): void {
  const { view } = session;
  const path = [...graph.path, String(node.id)];
  const free = inletsOf(graph, node).filter((inlet) => !inlet.widget && !graph.wireAt(inlet));
  session.commit();
  for (const [name, value] of inOrder(values)) {
    const alike = shownBy(view, node).filter((own) => own.name.toLowerCase() === name.toLowerCase());
    const { inner, widget } = alike.length === 1 && alike[0] ? alike[0] : { inner: [], widget: name };
    setValues(session, [...path, ...inner], { [widget]: value });
  }
  session.changes.push({
    kind: "offers",
    node: path.join(":"),
    values: shownBy(view, node).map(({ value, inner, widget }) => ({
      name: inner.length ? `${[...path, ...inner].join(":")}.${widget}` : widget,
      value,
    })),
    free: free.map(({ name, type }) => ({ name, type })),
  });
}
