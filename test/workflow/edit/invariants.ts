// What must hold of any document, checked on the saved JSON and without the engine's help.
import { createHash } from "node:crypto";
import { stringifyJson } from "../../../src/base/json.ts";
import { compile } from "../../../src/workflow/compile/index.ts";
import { graphsOf, linkOf } from "../../../src/workflow/document.ts";
import { boxOf, overlap } from "../../../src/workflow/layout/boxes.ts";
import { isLink } from "../../../src/workflow/prompt.ts";

/** Each place where a link, its two ends and the counters disagree. */
export function linkFaults(document) {
  return graphsOf(document).flatMap((graph) => {
    const faults = [];
    const nodes = new Map(graph.nodes.map((node) => [String(node.id), node]));
    const links = new Map((graph.links ?? []).filter(Boolean).map((saved) => [linkOf(saved).id, linkOf(saved)]));
    if (nodes.size !== graph.nodes.length) faults.push("two nodes share an id");
    if (links.size !== (graph.links ?? []).length) faults.push("two links share an id");
    const leaving = (id, slot) =>
      id === -10 ? graph.inputs[slot]?.linkIds : nodes.get(String(id))?.outputs?.[slot]?.links;
    for (const { id, origin_id, origin_slot, target_id, target_slot } of links.values()) {
      if (!leaving(origin_id, origin_slot)?.includes(id)) faults.push(`link ${id} is not on its origin`);
      const ids =
        target_id === -20
          ? graph.outputs[target_slot]?.linkIds
          : nodes.get(String(target_id))?.inputs?.map((input) => input.link);
      if (!ids?.includes(id)) faults.push(`link ${id} is not on its target`);
    }
    for (const node of graph.nodes) {
      for (const { link } of node.inputs ?? []) {
        if (link != null && String(links.get(link)?.target_id) !== String(node.id))
          faults.push(`${node.id} takes the stray link ${link}`);
      }
      for (const id of (node.outputs ?? []).flatMap((output) => output.links ?? [])) {
        if (String(links.get(id)?.origin_id) !== String(node.id)) faults.push(`${node.id} gives the stray link ${id}`);
      }
    }
    const ports = [
      ...(graph.inputs ?? []),
      ...(graph.outputs ?? []),
      ...(graph.reroutes ?? graph.extra?.reroutes ?? []),
    ];
    for (const id of ports.flatMap((port) => port.linkIds ?? []))
      if (!links.has(id)) faults.push(`a port or bend has the stray link ${id}`);
    return faults;
  });
}

/** The work that a document asks of the server, whatever its nodes' ids are. */
export function workOf(document, catalogue) {
  const { prompt } = compile(document, catalogue, { now: new Date(0), random: () => 0 });
  const known = new Map();
  const digest = (id) => {
    if (!known.has(id)) {
      known.set(id, "loop");
      const inputs = Object.entries(prompt[id].inputs).map(([name, value]) => [
        name,
        isLink(value) ? [digest(value[0]), value[1]] : value,
      ]);
      const text = stringifyJson([prompt[id].class_type, inputs.sort(([a], [b]) => a.localeCompare(b))]);
      known.set(id, createHash("sha1").update(text).digest("hex"));
    }
    return known.get(id);
  };
  return Object.keys(prompt).map(digest).sort();
}

export function overlaps({ nodes }) {
  const boxes = nodes.map(boxOf);
  return nodes.flatMap((a, i) =>
    nodes.flatMap((b, j) => (i < j && overlap(boxes[i], boxes[j]) ? `${a.id} covers ${b.id}` : [])),
  );
}
