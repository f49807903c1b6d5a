// A favourite workflow as a tool: `workflow_run` with the reference filled in, and an argument for each main input.
import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import { listSome, quote } from "../../base/text.ts";
import { type Favourite, favouriteRefs, readFavourite } from "../../features/describe/favourites.ts";
import type { Context } from "../../services/context.ts";
import type { Parameter } from "../../workflow/parameters/index.ts";
import { isModelFile } from "../../workflow/validate/values.ts";
import workflowRun from "../core/workflow-run.ts";
import { TOOL_PREFIX, type Tool } from "../tool.ts";
import { namesFor, toolNamesFor } from "./names.ts";
import { SHARED_ARGUMENTS } from "./stored.ts";

const TYPES: Record<string, string> = { INT: "integer", FLOAT: "number", BOOLEAN: "boolean" };
const MOST_CHOICES = 50;
const MEDIA = "A path, a server file name or run:<prompt_id>";

export interface Argument {
  name: string;
  /** The override that it sets. */
  key: string;
  schema: { type: string; description?: string; enum?: unknown[] };
}

function schemaOf({ type, value, label, options = [], group, control }: Parameter): Argument["schema"] {
  const isMedia = group === "media";
  // Files come and go, and a client may keep this list for days.
  const isFixed =
    !isMedia && options.length > 0 && options.every((each) => typeof each === "string" && !isModelFile(each));
  const usual = control === "randomize" ? "random" : value !== undefined && quote(value, 60);
  const description = [label && quote(label, 40), isMedia && MEDIA, usual && `Default ${usual}`]
    .filter(Boolean)
    .join(". ");
  return {
    type: TYPES[type] ?? "string",
    ...(description && { description }),
    ...(isFixed && options.length <= MOST_CHOICES && { enum: options }),
  };
}

export function argumentsOf({ inputs, derivedKeys }: Favourite): Argument[] {
  const all = [
    ...inputs.map((input) => {
      const { key, role, label } = input;
      const word = key === role ? key : /[a-z]/i.test(label ?? "") ? label : (role ?? key.split(".").at(-1));
      return { word: word ?? key, key, schema: schemaOf(input) };
    }),
    ...derivedKeys.map((key) => ({ word: key, key, schema: { type: key === "aspect_ratio" ? "string" : "number" } })),
  ];
  const names = namesFor(
    all.map(({ word }) => word),
    SHARED_ARGUMENTS,
  );
  return all.map(({ key, schema }, index) => ({ name: names[index] as string, key, schema }));
}

/** Read anew for each call, so that an argument reaches the input that has its name today. */
export async function loadFavourite(name: string, context: Context): Promise<Tool> {
  const refs = await favouriteRefs(context);
  const names = toolNamesFor(refs);
  const ref = refs[names.indexOf(name)];
  if (!ref) {
    const known = listSome(names.map((each) => TOOL_PREFIX + each));
    throw new Refusal(
      "not_found",
      `There is no tool ${quote(TOOL_PREFIX + name)}. COMFYUI_WORKFLOW_TOOLS gives ${known}.`,
    );
  }
  const own = argumentsOf(await readFavourite(ref, context));
  return {
    ...workflowRun,
    // The run checks each value against its node, which also lets a seed be "random" or pass 2^53.
    input: Object.fromEntries([
      ...own.map((each) => [each.name, z.unknown().optional()]),
      ...SHARED_ARGUMENTS.map((shared) => [shared, workflowRun.input[shared]]),
    ]),
    run(args, context) {
      const given = own.filter((each) => args[each.name] !== undefined).map((each) => [each.key, args[each.name]]);
      const overrides = { ...(args.overrides as object | undefined) };
      const [twice] = given.find(([key]) => Object.hasOwn(overrides, key as string)) ?? [];
      if (twice) throw new Refusal("invalid_argument", `${quote(twice)} is given twice. Keep one of the values.`);
      const shared = Object.fromEntries(SHARED_ARGUMENTS.map((name) => [name, args[name]]));
      return workflowRun.run(
        { ...shared, workflow_ref: ref, overrides: { ...overrides, ...Object.fromEntries(given) } },
        context,
      );
    },
  };
}
