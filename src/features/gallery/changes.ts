// The values that set two results apart, as the rows of a table.
import { stringifyJson } from "../../base/json.ts";
import { clip, listSome } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import { type Difference, diffPrompts } from "../../workflow/diff.ts";
import { isLink } from "../../workflow/prompt.ts";
import { requireRun } from "../runs/find.ts";
import { promptOfRun } from "../runs/outside.ts";
import type { Changes } from "./facts.ts";

const LONGEST_VALUE = 4000;
const LISTED_NODES = 30;

function shown(value: unknown): string {
  if (isLink(value)) return `from node ${value[0]}`;
  return clip(typeof value === "object" ? stringifyJson(value) : `${value ?? ""}`, LONGEST_VALUE);
}

/** Values come first. Two unrelated workflows differ in most of their nodes, which share one row. */
function rowsOf(differences: Difference[]): Changes["changes"] {
  const values = differences
    .filter((difference) => difference.change === "changed")
    .map(({ input, class_type, from, to }) => ({ name: `${input} (${class_type})`, from: shown(from), to: shown(to) }));
  const [from = "", to = ""] = ["removed", "added"].map((wanted) =>
    listSome(
      differences.flatMap(({ change, class_type }) => (change === wanted ? class_type : [])),
      LISTED_NODES,
    ),
  );
  return from || to ? [...values, { name: "nodes that the other lacks", from, to }] : values;
}

export async function changesBetween(ids: [string, string], context: Context): Promise<Changes> {
  const [first, second] = await Promise.all(ids.map(async (id) => promptOfRun(await requireRun(id, context), context)));
  return { changes: first && second && rowsOf(diffPrompts(first, second)) };
}
