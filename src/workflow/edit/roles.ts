// What a node is for in its workflow, which callers can name it by.
import { compile } from "../compile/index.ts";
import { findRole } from "../parameters/roles.ts";
import { Wiring } from "../parameters/wiring.ts";
import type { View } from "../view.ts";

/** Named parameters that are also roles: `vae` names the node that holds the `vae` parameter. */
const PARAMETERS =
  "positive_prompt negative_prompt checkpoint diffusion_model text_encoder vae lora controlnet image video audio";

function where(test: (wiring: Wiring, id: string) => boolean | undefined): (wiring: Wiring) => string[] {
  return (wiring) => [...wiring.active].filter((id) => test(wiring, id));
}

const named = (wiring: Wiring, id: string, pattern: RegExp): boolean => pattern.test(wiring.node(id).class_type);

const FINDERS = new Map<string, (wiring: Wiring) => string[]>([
  ...PARAMETERS.split(" ").map((role): [string, (wiring: Wiring) => string[]] => [
    role,
    (wiring) => findRole(wiring, role).flatMap((slots) => slots.map(({ use }) => use.node)),
  ]),
  ["sampler", where((wiring, id) => wiring.gives(id, "LATENT") && named(wiring, id, /sampler/i))],
  ["latent", where((wiring, id) => wiring.gives(id, "LATENT") && named(wiring, id, /^Empty/))],
  ["decoder", where((wiring, id) => named(wiring, id, /^VAEDecode/))],
  ["output", where((wiring, id) => wiring.def(id)?.output_node)],
]);

export const NODE_ROLES = [...FINDERS.keys()];

/** By prompt id, the roles among these that each node has. Only nodes that run have any. */
export function nodesInRoles({ document, catalogue }: View, roles = NODE_ROLES): Map<string, string[]> {
  const wiring = new Wiring(document, compile(document, catalogue), catalogue);
  const found = new Map<string, string[]>();
  for (const role of roles) {
    for (const id of new Set(FINDERS.get(role)?.(wiring))) found.set(id, [...(found.get(id) ?? []), role]);
  }
  return found;
}
