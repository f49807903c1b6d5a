// A reference with no scheme: a path, or the bare name of a workflow here or on the server.
import { existsSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { Refusal } from "../../../base/errors.ts";
import { Unreachable } from "../../../base/net/errors.ts";
import { typedPath } from "../../../base/setting-values.ts";
import { listSome, nearest, quote } from "../../../base/text.ts";
import type { Context } from "../../../services/context.ts";
import type { Opened } from "../../../services/opened.ts";
import { localJsonFiles } from "../local.ts";
import { openFile } from "./file.ts";
import { open as openSaved, savedWorkflowRefs } from "./server.ts";

const comparable = (ref: string): string =>
  `/${ref.replace(/[\\:]/g, "/").replace(/\.json$/i, "")}`.normalize().toLowerCase();

/** The references of the workflows here, and of those on the server if it answers. */
export async function knownWorkflows(context: Context): Promise<string[]> {
  const saved = savedWorkflowRefs(context).catch((error: unknown) => {
    if (error instanceof Unreachable) return [];
    throw error;
  });
  return (await Promise.all([localJsonFiles(context), saved])).flat();
}

export async function open(name: string, context: Context): Promise<Opened> {
  const path = context.workspace.resolve(name);
  if (isAbsolute(typedPath(name)) || (existsSync(path) && statSync(path).isFile())) return openFile(path, context);

  const known = await knownWorkflows(context);
  const [match, ...others] = known.filter((ref) => comparable(ref).endsWith(comparable(typedPath(name))));
  if (match && others.length)
    throw new Refusal(
      "ambiguous",
      `${quote(name)} could be any of these; give one in full: ${listSome([match, ...others])}.`,
    );
  if (match)
    return match.startsWith("server:") ? openSaved(match.slice("server:".length), context) : openFile(match, context);

  const guesses = known.length ? ` Nearest: ${nearest(name, known, 3).join(", ")}.` : "";
  throw new Refusal(
    "not_found",
    `No workflow ${quote(name)} is in ${context.workspace.root} or saved on the server.${guesses} comfyui_discover_workflows searches templates too.`,
  );
}
