// Batches, as `wait_for_workflow`, `interrupt_workflow` and `show_output` see them.

import { lines } from "../../base/text.ts";
import { loadBatch } from "../../features/batches/record.ts";
import { batchesUnderWay, followBatch, reportOn, stopBatch } from "../../features/batches/report.ts";
import { recordedIds } from "../../features/runs/find.ts";
import { waitOptionsOf } from "../../features/runs/follow.ts";
import type { Context, Reply } from "../../services/context.ts";
import { isBatchId } from "../../services/store/batches.ts";
import type { IdKind } from "../../services/work/kind.ts";
import { describeBatch } from "../wording/batches.ts";

export const batches: IdKind = {
  async find(given, context) {
    const ids = (await recordedIds(given, context)).filter(isBatchId);
    // ComfyUI cannot know one that we do not.
    return ids.length === 0 && isBatchId(given) ? [given] : ids;
  },
  serverOf: async (id, context) => loadBatch(id, context).server,
  wait: async (id, options, context) => describeBatch(await followBatch(id, waitOptionsOf(options), context)),
  async cancel(id, _options, context) {
    await stopBatch(id, context);
    // It did as it was told, however the rows have fared.
    return { ...describeBatch(await reportOn(id, waitOptionsOf({ max_images: 0 }), context)), isError: false };
  },
};

/** Undefined if `given` names no batch. */
export async function showBatch(given: string, context: Context): Promise<Reply | undefined> {
  const [id, ...others] = await recordedIds(given, context);
  if (!id || others.length > 0 || !isBatchId(id)) return undefined;
  return { ...describeBatch(await reportOn(id, waitOptionsOf({ timeout: 0 }), context)), isError: false };
}

/** Stopping only the running row would let the next one start. Undefined if no batch of the caller's is running. */
export async function stopOurBatches(context: Context): Promise<Reply | undefined> {
  const replies: Reply[] = [];
  for (const id of await batchesUnderWay(context)) replies.push(await batches.cancel(id, {}, context));
  return replies[0] && { ...replies[0], text: lines(...replies.map(({ text }) => text)) };
}
