// `run:<prompt_id>` as a prompt: the text that that run showed, such as a caption.
import { Refusal } from "../../base/errors.ts";
import { listSome, quote } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import { endedRun } from "./past.ts";

const PROMPT_KEY = /(^|[._ ])(prompt|positive|negative|lyrics|text)$/i;
/** Nothing else, so that a prompt which merely starts with "run:" stays as it is typed. */
const RUN_TEXT = /^\s*run:\s*(last|[\da-f][\da-f-]{7,})(?:\/([\d:]+))?\s*$/i;

async function textOfRun(id: string, node: string | undefined, context: Context): Promise<string> {
  const texts = (await endedRun(id, context)).outcome.texts ?? [];
  const chosen = texts.filter((each) => each.text.trim() && each.node === (node ?? each.node));
  const [text, other] = new Set(chosen.map((each) => each.text));
  if (!text)
    throw new Refusal("not_found", `Run ${id} showed no text${node ? ` at node ${node}` : ""} to use as a prompt.`);
  if (!other) return text;
  const choices = chosen.map((each) => `run:${id}/${each.node} (${quote(each.text, 40)})`);
  throw new Refusal("ambiguous", `That run showed several texts. Use ${listSome(choices)}.`);
}

/** The text for each override that names a run. */
export async function runTextsIn(
  overrides: Record<string, unknown>,
  context: Context,
): Promise<Record<string, string>> {
  const entries = Object.entries(overrides).map(async ([key, value]) => {
    const [, id, node] = (PROMPT_KEY.test(key) && typeof value === "string" && RUN_TEXT.exec(value)) || [];
    return id ? [[key, await textOfRun(id, node, context)]] : [];
  });
  return Object.fromEntries((await Promise.all(entries)).flat());
}
