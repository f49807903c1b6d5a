// Where a run's time went.
import * as z from "zod";
import { formatSeconds, lines, quoteName } from "../../base/text.ts";
import type { Timing } from "../../features/runs/timing.ts";
import type { Reply } from "../../services/context.ts";

const LISTED_NODES = 5;
/** Quicker nodes are not listed. */
const SMALLEST = { share: 0.03, seconds: 0.05 };

export const timingShape = {
  node_seconds: z
    .array(z.object({ node: z.string(), class_type: z.string().optional(), seconds: z.number() }))
    .optional(),
};

function describeTiming({ seconds, nodes, cached, usualSeconds, queuedSeconds = 0 }: Timing): string {
  const total = nodes.reduce((sum, node) => sum + node.seconds, 0);
  const listed = nodes
    .filter((node) => node.seconds > Math.max(total * SMALLEST.share, SMALLEST.seconds))
    .slice(0, LISTED_NODES);
  const slowest = listed.map(
    ({ node, class_type = "", seconds }) => `${node} (${quoteName(class_type)}) ${formatSeconds(seconds)}`,
  );
  const rest = total - listed.reduce((sum, node) => sum + node.seconds, 0);
  if (rest >= 1) slowest.push(`${nodes.length - listed.length} others ${formatSeconds(rest)}`);
  return [
    `Time: ${formatSeconds(seconds)}${usualSeconds === undefined ? "" : `, usually ${formatSeconds(usualSeconds)}`}.`,
    queuedSeconds >= 1 && `Before that, ${formatSeconds(queuedSeconds)} in the queue.`,
    slowest.length && `By node: ${slowest.join(", ")}.`,
    cached && `Nodes cached: ${cached}.`,
    !nodes.length &&
      seconds >= 1 &&
      "No time by node: ComfyUI tells that only to a client that queued the job and stayed.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function withTiming(reply: Reply, timing: Timing | undefined): Reply {
  if (!timing) return reply;
  return {
    ...reply,
    text: lines(reply.text, describeTiming(timing)),
    data: { ...reply.data, node_seconds: timing.nodes },
  };
}
