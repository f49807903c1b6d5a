// The mask that a run was given, in words and over its picture, so that a misplaced one is seen at once.
import { lines } from "../../base/text.ts";
import type { RunPlan } from "../../features/runs/plan.ts";
import type { Reply } from "../../services/context.ts";

export async function withMask(reply: Reply, plan: RunPlan | undefined, maxImages?: number): Promise<Reply> {
  const [mask, other] = (await plan?.inputs.masks()) ?? [];
  if (!mask || other) return reply;
  const { box, share, width, height } = mask;
  const view = maxImages === 0 ? undefined : await mask.view().catch(() => undefined);
  const place = `${box.width}x${box.height} from ${box.x},${box.y}`;
  const text = `The mask spans ${place}, ${Number((share * 100).toPrecision(2))}% of ${width}x${height}${view ? "; red in the last picture" : ""}.`;
  return { ...reply, text: lines(reply.text, text), ...(view && { images: [...(reply.images ?? []), view] }) };
}
