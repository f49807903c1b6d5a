// Compiling's problems and preflight's, as far as they matter to a run.
import type { Problem } from "../problem.ts";
import { nameNode } from "../validate/graph.ts";
import { review } from "../validate/index.ts";
import { boundsFault, isModelFile, typeFault } from "../validate/values.ts";
import type { Plan } from "./plan.ts";
import { mediaAt } from "./roles.ts";
import { keyOf, type Wiring } from "./wiring.ts";

const placeOf = ({ node, input }: Problem): string => `${node}.${input}`;

export function diagnose(wiring: Wiring, plans: Plan[]): { problems: Problem[]; warnings: Problem[] } {
  const { compiled, catalogue, feeding } = wiring;
  const own = compiled.problems.filter(({ node }) => node === undefined || feeding.has(node));
  const slots = plans.flatMap(({ changes }) => changes.map(({ slot }) => slot));
  const overridden = new Set(slots.map(({ origin }) => keyOf(origin)));
  // The catalogue was read before the upload, so it cannot list the file.
  const uploaded = slots.flatMap(({ use }) => (mediaAt(wiring, use) ? [keyOf(use)] : []));
  const settled = new Set([...own.map(placeOf), ...uploaded]);
  const findings = review(compiled.prompt, catalogue).filter((finding) => !settled.has(placeOf(finding)));
  // A doubtful value is only a warning if the author saved it. Given as an override, it is refused.
  const { problems = [], warnings = [] } = Object.groupBy(findings, (finding) =>
    finding.warning && !overridden.has(placeOf(finding)) ? "warnings" : "problems",
  );
  return { problems: [...own, ...problems, ...outOfBounds(wiring, plans, problems)], warnings };
}

/** The server checks no value that arrives by a link, so a primitive would carry any number into a sampler. */
function outOfBounds(wiring: Wiring, plans: Plan[], known: Problem[]): Problem[] {
  const reported = new Set(known.map(placeOf));
  const widgets = new Set(plans.flatMap(({ changes }) => changes.map(({ slot }) => wiring.widgetKey(slot))));
  if (widgets.size === 0) return [];
  return wiring.ports.flatMap((port): Problem[] => {
    const slot = wiring.slot(port);
    const spec = wiring.spec(port);
    if (!spec || !wiring.feeder(port) || !widgets.has(wiring.widgetKey(slot)) || reported.has(keyOf(slot.origin)))
      return [];
    const value = wiring.value(slot.origin);
    const fault = typeFault(value, spec) ? undefined : boundsFault(value, spec);
    if (!fault) return [];
    reported.add(keyOf(slot.origin));
    const node = wiring.node(port.node);
    const message = `${nameNode(port.node, node)}: ${port.input} ${fault}`;
    const code = isModelFile(value) ? "missing_model" : "invalid_value";
    return [{ code, ...port, class_type: node.class_type, value, message }];
  });
}
