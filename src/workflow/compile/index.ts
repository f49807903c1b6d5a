// Turns a document into the prompt that the editor would send for it.

import { listSome, quote } from "../../base/text.ts";
import type { Catalogue } from "../catalogue.ts";
import { type Document, type GraphNode, isActive } from "../document.ts";
import { declaredInputs, isUnknownKind } from "../nodes/declared.ts";
import { liftedOf, quirkOf } from "../nodes/quirks.ts";
import type { Widget } from "../nodes/widget.ts";
import type { Problem } from "../problem.ts";
import { isLink, withNodePackId } from "../prompt.ts";
import { View } from "../view.ts";
import type { Compiled, CompileOptions, Source } from "./compiled.ts";
import { isController } from "./everywhere.ts";
import { feedsOf } from "./feeds.ts";
import { Scope } from "./scope.ts";
import { expandChoices, expandPrefix } from "./text.ts";
import { Tracer, type WidgetFeed } from "./trace.ts";

export type { Compiled, CompileOptions, Source };

interface Job extends Required<CompileOptions> {
  view: View;
  tracer: Tracer;
  compiled: Compiled;
  missing: Set<string>;
}

function expands(node: GraphNode, own: Widget | undefined, { promoted }: WidgetFeed): true | undefined {
  if (!own?.declared?.options.dynamicPrompts || promoted) return undefined;
  const lifted = liftedOf(node);
  return !lifted || lifted.escaped ? true : undefined;
}

/** A widget's value in the form that the server takes. */
function promptValue(
  { view, now, random }: Job,
  id: string,
  node: GraphNode,
  own: Widget | undefined,
  feed: WidgetFeed,
): unknown {
  let { value } = feed.widget;
  const lifted = liftedOf(node);
  value = quirkOf(node)?.send?.(value) ?? value;
  if (typeof value === "string" && !feed.promoted) {
    const isPrefix = /^(filename|save)_prefix$/.test(own?.name ?? "") && quirkOf(node)?.expandsPrefix;
    if (isPrefix || feed.node.properties?.["Run widget replace on values"]) value = expandPrefix(value, view, now);
    if (expands(node, own, feed)) value = expandChoices(value as string, random, `${id}.${own?.name}`);
  }
  if (own?.declared?.type === "CURVE" && value && !lifted) return { __type__: "CURVE", __value__: value };
  return Array.isArray(value) && !(lifted && isLink(value)) ? { __value__: value } : value;
}

function faultIn({ declared }: Widget, value: unknown): Problem | undefined {
  const madeBy = declared?.kind?.madeBy;
  // The server does without a `viewport_state`; it only keeps the camera where the user left it.
  if (madeBy && !value && declared.name !== "viewport_state") {
    return {
      code: "needs_browser",
      message: `needs a browser to ${madeBy}. Run it in the editor, or use a node that loads a file.`,
    };
  }
  const numeric = declared?.type === "INT" || declared?.type === "FLOAT";
  if (!numeric || typeof value !== "string" || !Number.isNaN(Number(value))) return undefined;
  return {
    code: "invalid_value",
    value,
    message: `holds the text ${quote(value)} where a number belongs. The file was probably saved with another version of this node: update the node, or check all of its values in the editor.`,
  };
}

/** The widget behind such a link holds only what was last sent, if anything. */
function faultOfLink({ index }: Scope, link: number | null | undefined): Problem | undefined {
  const origin = index.nodes.get(String(index.links.get(link as number)?.origin_id));
  const kept = origin && quirkOf(origin)?.keptInBrowser;
  if (!kept) return undefined;
  return {
    code: "needs_browser",
    message: `comes from node ${origin.id} (${origin.type}), which keeps ${kept} in the person's browser. Run it from canvas:, or remove that node and set this input.`,
  };
}

function emit(job: Job, scope: Scope, node: GraphNode): void {
  const { view, compiled } = job;
  const id = scope.idOf(node);
  const inputs: Record<string, unknown> = {};
  const sources = new Map<string, Source>();
  const ownPath = scope.pathOf(node);
  const report = (input: string, fault: Problem): void => {
    compiled.problems.push({
      ...fault,
      node: id,
      class_type: node.type,
      input,
      message: `Node ${id} (${node.type}), input ${input}, ${fault.message}`,
    });
  };

  feedsOf(job.tracer, scope, node).forEach((feed, name) => {
    if (feed === "loop")
      report(name, { code: "loop", message: "is fed by links that run in a circle. Remove one of them." });
    else if (feed && "output" in feed) inputs[name] = [feed.scope.idOf(feed.node), feed.output];
    else if (feed) {
      const own = feed.node === node && feed.widget.name === name ? feed.widget : view.widget(node, name);
      if (!own && quirkOf(feed.node)?.role === "primitive") return;
      const { name: widget, control, label } = feed.widget;
      const value = promptValue(job, id, node, own, feed);
      if (value !== undefined) inputs[name] = value;
      const path = feed.node === node && feed.scope === scope ? ownPath : feed.scope.pathOf(feed.node);
      sources.set(name, { path, widget, control, label, expands: expands(node, own, feed) });
      const fault = own && faultIn(own, value);
      if (fault) report(name, fault);
    }
  });
  for (const slot of node.inputs ?? []) {
    const fault = faultOfLink(scope, slot?.link);
    if (fault) report(slot.name, fault);
  }
  const def = view.catalogue.get(node.type);
  for (const declared of def && !liftedOf(node) ? declaredInputs(def) : []) {
    if (!isUnknownKind(declared)) continue;
    const message = `is a ${declared.type}, which this version of comfy-easel cannot read. Export the workflow in API format, or run it from canvas:.`;
    report(declared.name, { code: "unknown_input_kind", message });
  }
  if (node.type === "CustomCombo" && typeof inputs.choice === "string" && !liftedOf(node)) {
    const options = view.widgets(node).filter(({ name }) => name.startsWith("option"));
    inputs.index = options.findIndex(({ value }) => value === inputs.choice);
  }
  if (compiled.sources.has(id)) {
    compiled.problems.push({
      code: "duplicate_id",
      node: id,
      message: `Two nodes have the id ${id}. Open the workflow in the editor and save it again.`,
    });
  }
  compiled.prompt[id] = {
    inputs,
    class_type: node.type,
    _meta: withNodePackId({ title: view.title(node) }, node.properties),
  };
  compiled.sources.set(id, sources);
}

function emitAll(job: Job, scope: Scope): void {
  for (const node of scope.graph.nodes) {
    const inner = scope.inside(node);
    // The editor heeds the mode of an instance only in the root graph; deeper down it cuts the links alone.
    if (inner && (scope.outer || isActive(node))) emitAll(job, inner);
    if (inner || !isActive(node) || quirkOf(node)?.role) continue;
    if (!job.view.catalogue.has(node.type)) {
      // Broadcasts are links by now, so the node pack that draws them need not be installed.
      if (isController(node)) continue;
      job.missing.add(node.type);
    }
    emit(job, scope, node);
  }
}

function whyEmpty({ nodes }: Document): string {
  const off = nodes.filter((node) => !isActive(node)).map(({ id, type }) => `${id} (${type})`);
  if (off.length === 0) return "The workflow has no node that a server can run.";
  return `Nothing would run, because these nodes are muted or bypassed: ${listSome(off)}. Switch on the ones you need.`;
}

/** Never changes the document. Refuses one that is past the limits on size and nesting. */
export function compile(document: Document, catalogue: Catalogue, options: CompileOptions = {}): Compiled {
  const view = new View(document, catalogue);
  view.measure(document);
  const compiled: Compiled = { prompt: {}, sources: new Map(), problems: [], missingTypes: [] };
  const { now = new Date(), random = Math.random } = options;
  const missing = new Set<string>();
  emitAll({ view, tracer: new Tracer(), compiled, missing, now, random }, new Scope(view));

  compiled.missingTypes = [...missing];
  if (compiled.sources.size === 0) compiled.problems.push({ code: "nothing_to_run", message: whyEmpty(document) });
  return compiled;
}
