// Compiling's problems and preflight's, as far as they matter to a run.
import type { Problem } from "../prompt.ts";
import { nameNode } from "../validate/graph.ts";
import { review } from "../validate/index.ts";
import { boundsFault, typeFault } from "../validate/values.ts";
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
  // The benefit of the doubt is for values that the author saved and ran, not for new ones.
  const { problems = [], warnings = [] } = Object.groupBy(findings, (finding) =>
    finding.warning && !overridden.has(placeOf(finding)) ? "warnings" : "problems",
  );
  return { problems: [...own, ...problems, ...outOfBounds(wiring, plans, problems)], warnings };
}

/** The server checks no value that arrives by a link, so a primitive would carry any number into a sampler. */
function outOfBounds(wiring: Wiring, plans: Plan[], known: Problem[]): Problem[] {
  const reported = new Set(known.map(placeOf));
  const knobs = new Set(plans.flatMap(({ changes }) => changes.map(({ slot }) => wiring.knob(slot))));
  if (knobs.size === 0) return [];
  return wiring.ports.flatMap((port) => {
    const slot = wiring.slot(port);
    const spec = wiring.spec(port);
    if (!spec || !wiring.feeder(port) || !knobs.has(wiring.knob(slot)) || reported.has(keyOf(slot.origin))) return [];
    const value = wiring.value(slot.origin);
    const fault = typeFault(value, spec) ? undefined : boundsFault(value, spec);
    if (fault) reported.add(keyOf(slot.origin));
    return fault
      ? [{ ...port, message: `${nameNode(port.node, wiring.node(port.node))}: ${port.input} ${fault}` }]
      : [];
  });
}
