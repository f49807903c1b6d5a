// Authors put a formula between their own control and the input that uses it, to round or halve a size or offset a seed.
import { keyOf, type Port, type Slot, type Wiring } from "./wiring.ts";

const FORMULA = /^(ComfyMathExpression|MathExpression\|pysssss|SimpleMath\+|easy simpleMath)$/;

/** The variable of the one-variable formula that computes this input, with the number that it is divided by. */
export function formulaBehind(wiring: Wiring, port: Port): { variable: Port; divisor: number } | undefined {
  const id = wiring.feeder(port) ?? "";
  const { class_type, inputs } = wiring.node(id);
  if (!FORMULA.test(class_type)) return undefined;
  const [variable, ...others] = wiring.portsOf([id]).filter((input) => wiring.feeder(input));
  const divisor = /^\s*\w\s*\/+\s*([1-9]\d*)\s*$/.exec(String(inputs.expression ?? inputs.value))?.[1];
  return variable && others.length === 0 ? { variable, divisor: Number(divisor ?? 1) } : undefined;
}

/** Follows a slot upstream: `behind` gives the next input to step back to, or nothing to stop there. */
export function followBack(wiring: Wiring, use: Port, behind: (origin: Port) => Port | undefined): Slot {
  const trail = new Set<string>();
  let slot = wiring.slot(use);
  for (let next = behind(slot.origin); next && !trail.has(keyOf(next)); next = behind(slot.origin)) {
    trail.add(keyOf(next));
    slot = { use, origin: wiring.origin(next) };
  }
  return slot;
}
