// Which server a call is for. No tool declares `server`: it is taken from the arguments here, before the tool runs.
import * as z from "zod";
import { isObject, type JsonObject } from "../base/json.ts";
import type { Context } from "../services/context.ts";
import { onServer, onServerOf } from "../services/servers.ts";

/** The arguments that name work to follow, look at or stop. */
const ID_ARGUMENTS = ["prompt_id", "task", "id", "question_id"];
/** Its `prompt_id` is only where a file comes from. */
const TAKES_FROM_ID = "upload_image";

const shapes = new WeakMap<z.ZodRawShape, z.ZodRawShape>();

export function withServerArgument(input: z.ZodRawShape): z.ZodRawShape {
  const shape = shapes.get(input) ?? { ...input, server: z.string().optional() };
  shapes.set(input, shape);
  return shape;
}

/** Work stays on the server that it began on. Otherwise `server` decides, and then a past run that is to run again. */
export async function onChosenServer(
  tool: string,
  server: string | undefined,
  args: JsonObject,
  context: Context,
): Promise<Context> {
  const asked = server ? onServer(server, context) : context;
  if (context.servers.names.length === 1) return asked;
  // The gallery's page gives its arguments one level down.
  const given = isObject(args.with) ? args.with : args;
  const followed = tool === TAKES_FROM_ID ? undefined : ID_ARGUMENTS.map((name) => given[name]).find(Boolean);
  const id = followed ?? (!server && /^run:\s*([^/]+)/i.exec(String(args.workflow_ref))?.[1]);
  if (typeof id !== "string") return asked;
  const found = await (await import("./ids/resolve.ts")).resolveId(id.trim(), "run", context);
  return onServerOf(await found.kind.serverOf(found.id, context), asked);
}
