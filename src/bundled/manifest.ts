// manifest.yaml: the node packs and model files that a workflow needs.
import { parse } from "yaml";
import * as z from "zod";
import { messageOf, Refusal } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { listSome } from "../base/text.ts";

const text = z.string().trim().min(1);
/** A key with nothing after it, as when every entry is commented out, is an empty list. */
const listOf = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z.preprocess((list) => list || [], z.array(item));

/** Other installers' manifests say `model_type` for the folder, or give `local_path: folder/name`. */
function inOurWords(entry: unknown): unknown {
  if (!isObject(entry)) return entry;
  const { local_path: path, model_type: type, ...rest } = entry;
  const [, folder = type, filename] = /^(?:models[\\/])?([^\\/]+)[\\/](.+)$/.exec(`${path ?? ""}`) ?? [];
  return { folder, filename, ...rest };
}

const model = z.strictObject({
  url: text,
  /** One of the server's model folders, such as `diffusion_models`. */
  folder: text,
  /** As the workflow names it, with any subfolder. Unset: the name that the address gives. */
  filename: text.optional(),
  /** In bytes, for planning offline. */
  size: z.coerce.number().int().positive().optional(),
  sha256: z.hash("sha256").toLowerCase().optional(),
});

const manifest = z.strictObject({
  format: z.literal("1").optional(),
  name: text.optional(),
  title: text.optional(),
  description: text.optional(),
  family: text.optional(),
  /** The task, such as `text-to-image`. */
  kind: text.optional(),
  /** The bundled skill that explains it. */
  skill: text.optional(),
  /** The oldest ComfyUI that runs it. */
  comfyui: text.regex(/^\d+(\.\d+)*$/, "must be a version such as 0.3.64").optional(),
  /** All of the models together, in bytes, for when their own sizes are not given. */
  size: z.coerce.number().int().positive().optional(),
  /** Registry ids, with `@version` to pin one, or GitHub addresses. */
  custom_nodes: listOf(text),
  models: listOf(z.preprocess(inOurWords, model)),
  /** Reported and never installed: a pack brings its own requirements. */
  pip: listOf(text),
  apt: listOf(text),
});

export type Manifest = z.output<typeof manifest>;

/** `what` names the text in a refusal. JSON is YAML too. */
export function parseManifest(source: string, what: string): Manifest {
  let value: unknown;
  try {
    // Every scalar stays text, so that version 0.30 is not read as 0.3, nor a hash of digits as a number.
    value = parse(source, { schema: "failsafe", logLevel: "error" });
  } catch (error) {
    throw new Refusal("invalid_file", `${what} is not valid YAML: ${messageOf(error).split(":\n")[0]}.`);
  }
  if (!isObject(value))
    throw new Refusal("invalid_file", `${what} is not a manifest, which has a list of models or of custom_nodes.`);
  const result = manifest.safeParse(value, { error: ({ input }) => (input === undefined ? "is required" : undefined) });
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `${path.join(".") || "top level"}: ${message}`);
  throw new Refusal("invalid_file", `${what} is not a valid manifest. ${listSome(faults, 5, "; ")}.`);
}

/** Of all its models: the sum of their own sizes or, where one is missing, the manifest's total. */
export function totalBytesOf({ models, size }: Manifest): number | undefined {
  return models.reduce((sum, model) => sum + (model.size ?? Number.NaN), 0) || size;
}
