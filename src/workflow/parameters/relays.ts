// Nodes that hand one of their inputs on unchanged: constants, switches and displays.
import type { PromptNode } from "../prompt.ts";

/** Switches, with the input that selects and the name of the input that it selects. */
const SWITCHES: [classes: RegExp, selector: string, chosen: (value: unknown) => string][] = [
  [/^(Comfy(Soft)?SwitchNode|LazySwitchKJ)$/, "switch", (on) => (on ? "on_true" : "on_false")],
  [/^easy ifElse$/, "boolean", (on) => (on ? "on_true" : "on_false")],
  [/^easy imageSwitch$/, "boolean", (on) => (on ? "image_a" : "image_b")],
  [/^easy textSwitch$/, "input", (n) => `text${n}`],
  [/^easy textIndexSwitch$/, "index", (n) => `text${n}`],
  [/^easy imageIndexSwitch$/, "index", (n) => `image${n}`],
  [/^easy conditioningIndexSwitch$/, "index", (n) => `cond${n}`],
  [/^easy anythingIndexSwitch$/, "index", (n) => `value${n}`],
];

/** Classes whose first output is the named input. */
const CARRIERS: [classes: RegExp, input: string][] = [
  [/^Primitive(String|StringMultiline|Int|Float|Boolean)$|^(BOOL|INT|Float)Constant$/, "value"],
  [/^easy (string|int|float|boolean)$|^SimpleMath(Boolean|Float|Int)\+$|^ReroutePrimitive\|/, "value"],
  [/^StringConstant(Multiline)?$|^Simple String$/, "string"],
  [/^SeedNode$|^Seed \(rgthree\)$|^easy seed$|^Seed Everywhere$/, "seed"],
  [/^PreviewAny$/, "source"],
  [/^ShowText\|/, "text"],
  [/^easy (showAnything|clearCacheAll|cleanGpuUsed)/, "anything"],
];

export interface Switch {
  selector: string;
  chosen: (value: unknown) => string;
}

export function switchOf({ class_type }: PromptNode): Switch | undefined {
  const row = SWITCHES.find(([classes]) => classes.test(class_type));
  return row && { selector: row[1], chosen: row[2] };
}

/** The input that this output repeats, on a node that needs no selector to tell. */
export function carriedInput({ class_type, inputs }: PromptNode, output: number): string | undefined {
  if (class_type === "Any Switch (rgthree)") return Object.keys(inputs).sort()[0];
  if (class_type === "ComfyMathExpression") return String(inputs.expression).trim() === "a" ? "values.a" : undefined;
  if (class_type === "ComfyNumberConvert") return "value";
  return output === 0 ? CARRIERS.find(([classes]) => classes.test(class_type))?.[1] : undefined;
}
