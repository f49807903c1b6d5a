// The credentials that people have typed into a workflow.
import { holdsCredential, isTypedSecret, namedIn, shapedIn } from "../base/credentials.ts";
import { unlessRefused } from "../base/errors.ts";
import type { Catalogue } from "./catalogue.ts";
import { compile } from "./compile/index.ts";
import { type Document, type GraphNode, graphsOf } from "./document.ts";
import { isLink, type Prompt } from "./prompt.ts";
import { View } from "./view.ts";

export interface SecretInput {
  node: string;
  input: string;
  value: string;
}

/** The texts that make up a value, through the nodes that join or pass on text. */
function textsBehind(value: unknown, prompt: Prompt, seen = new Set<string>()): unknown[] {
  if (!isLink(value)) return [value];
  if (seen.has(value[0])) return [];
  seen.add(value[0]);
  const inputs = Object.entries(prompt[value[0]]?.inputs ?? {});
  const texts = inputs.filter(([name]) => /^(value|text|string|str|key|input|any)/i.test(name));
  return texts.flatMap(([, inner]) => textsBehind(inner, prompt, seen));
}

/** Each input that is given a credential: typed in, fed by another node, or shaped like one. */
export function secretInputs(prompt: Prompt = {}): SecretInput[] {
  return Object.entries(prompt).flatMap(([node, { inputs = {} }]) =>
    Object.entries(inputs).flatMap(([input, given]) => {
      const shaped = typeof given === "string" && given.length > 16 ? shapedIn(given) : [];
      const values = holdsCredential(input) ? textsBehind(given, prompt).filter(isTypedSecret) : shaped;
      return values.map((value) => ({ node, input, value }));
    }),
  );
}

export function secretsInPrompt(prompt?: Prompt): string[] {
  return secretInputs(prompt).map(({ value }) => value);
}

function mayTakeCredential(node: GraphNode, catalogue: Catalogue): boolean {
  const { required, optional } = catalogue.get(node.type)?.input ?? {};
  const saved = [node.widgets_values_named, Array.isArray(node.widgets_values) ? {} : node.widgets_values];
  const names = [required, optional, ...saved].flatMap((group) => Object.keys(group ?? {}));
  return [...names, ...(node.inputs ?? []).map((slot) => slot?.name), node.title].some(
    (name) => typeof name === "string" && holdsCredential(name),
  );
}

/** Those known by their input's name. Switched-off nodes count too: they are not sent, but they are saved and shown. */
export function secretsInDocument(document: Document, catalogue: Catalogue): string[] {
  const nodes = graphsOf(document).flatMap((graph) => graph.nodes.map((node) => ({ graph, node })));
  const found = nodes.flatMap(({ node }) => namedIn(node.properties));
  const takers = nodes.filter(({ node }) => mayTakeCredential(node, catalogue));
  if (takers.length === 0) return found;

  const view = new View(document, catalogue);
  const loneValue = (node?: GraphNode): unknown[] => {
    const values = node && node.type !== "GetNode" && node.type !== "SetNode" ? [node.widgets_values].flat() : [];
    return values.length === 1 ? values : [];
  };
  const typed = takers.flatMap(({ graph, node }) => {
    const { links, nodes: byId } = view.index(graph);
    const sockets = (node.inputs ?? []).filter((slot) => holdsCredential(`${slot?.name}`));
    const widgets = unlessRefused(() => view.widgets(node)) ?? [];
    const isTitledAsOne = /primitive|string|text$/i.test(node.type) && holdsCredential(`${node.title}`);
    return [
      ...widgets.filter(({ name }) => holdsCredential(name)).map(({ value }) => value),
      ...sockets.flatMap(({ link }) => loneValue(byId.get(String(links.get(link ?? -1)?.origin_id)))),
      ...(isTitledAsOne ? loneValue(node) : []),
    ];
  });
  const sent = secretsInPrompt(unlessRefused(() => compile(document, catalogue).prompt));
  return [...found, ...typed.filter(isTypedSecret), ...sent];
}
