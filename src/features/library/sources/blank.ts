// `blank:`: an empty workflow to build on.
import { Refusal } from "../../../base/errors.ts";
import type { Opened } from "../../../services/opened.ts";

export async function open(name: string): Promise<Opened> {
  if (name) throw new Refusal("invalid_argument", "blank: takes no name. Name the new workflow with save_as.");
  const empty = { last_node_id: 0, last_link_id: 0, nodes: [], links: [], groups: [], config: {}, extra: {} };
  return { ref: "blank:", file: { format: "ui", document: { id: crypto.randomUUID(), ...empty, version: 0.4 } } };
}
