// The values that set two results apart, as the rows of a table.
import { stringifyJson } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import { type Difference, diffPrompts } from "../../workflow/diff.ts";
import { isLink } from "../../workflow/prompt.ts";
import { requireRun } from "../runs/find.ts";
import { promptOfRun } from "../runs/outside.ts";
import type { Changes } from "./facts.ts";

const LONGEST_VALUE = 4000;

function shown(value: unknown): string {
  if (isLink(value)) return `from node ${value[0]}`;
  return clip(typeof value === "object" ? stringifyJson(value) : `${value ?? ""}`, LONGEST_VALUE);
}

function rowOf(difference: Difference): NonNullable<Changes["changes"]>[number] {
  const { change, node, class_type } = difference;
  if (change === "changed")
    return { name: `${difference.input} (${class_type})`, from: shown(difference.from), to: shown(difference.to) };
  const [from, to] = change === "added" ? ["", class_type] : [class_type, ""];
  return { name: `node ${node}`, from, to };
}

export async function changesBetween(ids: [string, string], context: Context): Promise<Changes> {
  const [first, second] = await Promise.all(ids.map(async (id) => promptOfRun(await requireRun(id, context), context)));
  return { changes: first && second && diffPrompts(first, second).map(rowOf) };
}
