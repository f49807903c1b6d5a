// The way from a workflow's input to its output, with each group or subgraph on it as one stage.
import type { Wiring } from "../parameters/wiring.ts";
import type { NodePlace } from "./places.ts";

export interface Stage {
  /** Of the group or subgraph. Without one, the stage is nodes of one class. */
  title?: string;
  /** Each class once, those that say most of the stage first. */
  classes: string[];
  count: number;
}

const MEDIA = ["LATENT", "IMAGE", "VIDEO", "AUDIO", "MASK", "MESH", "VOXEL"];
const TELLING = /sampler|upscale|detail|interpol|vfi/i;

/** Each node after all that feed it. Nodes in a loop are left out. */
function inRunningOrder(wiring: Wiring): string[] {
  const links = wiring.ports.flatMap((port) => {
    const from = wiring.feeder(port);
    return from && wiring.active.has(from) ? { from, to: port.node } : [];
  });
  const leaving = Map.groupBy(links, ({ from }) => from);
  const waiting = new Map(
    Array.from(
      Map.groupBy(links, ({ to }) => to),
      ([id, { length }]) => [id, length],
    ),
  );
  const order = [...wiring.active].filter((id) => !waiting.has(id));
  for (const id of order) {
    for (const { to } of leaving.get(id) ?? []) {
      waiting.set(to, (waiting.get(to) as number) - 1);
      if (waiting.get(to) === 0) order.push(to);
    }
  }
  return order;
}

export function stagesOf(wiring: Wiring, places: Map<string, NodePlace>): Stage[] {
  const feeders = new Set(wiring.ports.map((port) => wiring.feeder(port)));
  const carriesMedia = (id: string): boolean =>
    wiring.def(id)
      ? wiring.gives(id, ...MEDIA) || Boolean(wiring.def(id)?.api_node)
      : Boolean(places.get(id)?.node.outputs?.some((output) => MEDIA.includes(String(output?.type))));
  const order = inRunningOrder(wiring);
  const ends = order.filter((id) => !feeders.has(id));
  // A workflow that makes media also shows sizes and texts on the way, which are not what it is for.
  const results = ends.filter((id) => wiring.takenPorts(id).some((port) => carriesMedia(wiring.feeder(port) ?? "")));
  const classOf = (id: string): string => wiring.node(id).class_type;
  const collapse = (ids: string[], titleOf: (id: string) => string | undefined): Stage[] =>
    Array.from(
      Map.groupBy(ids, (id) => (titleOf(id) === undefined ? classOf(id) : ` ${titleOf(id)}`)).values(),
      (own) => ({
        title: titleOf(own[0] as string),
        classes: [...new Set(own.map(classOf))].sort((a, b) => Number(TELLING.test(b)) - Number(TELLING.test(a))),
        count: own.length,
      }),
    );
  const steps = order.filter((id) => feeders.has(id) && carriesMedia(id));
  const isInput = (id: string): boolean => wiring.takenPorts(id).every((port) => !wiring.feeder(port));
  const stageOf = (id: string): string | undefined =>
    isInput(id) && !id.includes(":") ? undefined : places.get(id)?.stage;
  return [
    // A stage stands where its last node does: its first may be a small one that runs long before.
    ...collapse(steps.toReversed(), stageOf).reverse(),
    ...collapse(results.length ? results : ends, () => undefined),
  ];
}
