// Validation of one literal input, in ComfyUI's words.
import { isObject, type JsonObject } from "../../base/json.ts";
import { choicesOf, isUpload } from "../nodes/definition.ts";
import { exceptionOf, float, int, repr, str } from "../python.ts";
import type { Server } from "../server.ts";
import type { GraphNode, Slot } from "./graph.ts";

export interface Problem {
  type: string;
  message: string;
  details: string;
  extra_info: JsonObject;
}

export function problem(type: string, message: string, details = "", extra_info: JsonObject = {}): Problem {
  return { type, message, details, extra_info };
}

const COERCIONS: Record<string, (value: unknown) => unknown> = {
  INT: int,
  FLOAT: float,
  STRING: str,
  BOOLEAN: Boolean,
};
const CHOICES_SHOWN = 20;
/** Classes that take values outside their declared choices, which `/object_info` does not tell. */
const LENIENT = /^(CustomCombo|ModelAttentionBackend|Select(Model|CLIP|VAE)Device|Painter)$/;

/** Coerces the value in place, as ComfyUI does, so that history shows what ran. */
export function checkValue(
  server: Server,
  { class_type, inputs }: GraphNode,
  { name, spec }: Slot,
): Problem | undefined {
  const [type, options = {}] = spec;
  const given = inputs[name];
  let value = isObject(given) && "__value__" in given ? given.__value__ : given;
  const about = (): JsonObject => ({ input_name: name, input_config: [type, options], received_value: value });
  try {
    if (typeof type === "string" && COERCIONS[type]) value = COERCIONS[type](value);
    inputs[name] = value;
  } catch (error) {
    const { exception_message } = exceptionOf(error);
    const details = `${name}, ${str(value)}, ${exception_message}`;
    const message = `Failed to convert an input value to a ${type} value`;
    return problem("invalid_input_type", message, details, { ...about(), exception_message });
  }

  if (LENIENT.test(class_type)) return undefined;
  if (isUpload(spec)) {
    if (server.nodes.uploaded(str(value), spec)) return undefined;
    const details = `${name} - Invalid ${options.image_upload ? "image" : "media"} file: ${str(value)}`;
    return problem("custom_validation_failed", "Custom validation failed for node", details, { input_name: name });
  }
  if ((value as number) < (options.min as number)) {
    return problem("value_smaller_than_min", `Value ${value} smaller than min of ${options.min}`, name, about());
  }
  if ((value as number) > (options.max as number)) {
    return problem("value_bigger_than_max", `Value ${value} bigger than max of ${options.max}`, name, about());
  }
  const choices = type === "COMBO" && !server.has.comboValidation ? undefined : choicesOf(spec);
  const picked = options.multiselect && Array.isArray(value) ? value : [value];
  if (!choices || picked.every((item) => choices.includes(item))) return undefined;
  const long = choices.length > CHOICES_SHOWN;
  const details = `${name}: '${str(value)}' not in ${long ? `(list of length ${choices.length})` : repr(choices)}`;
  return problem("value_not_in_list", "Value not in list", details, {
    ...about(),
    ...(long && { input_config: null }),
  });
}
