// Unloading ComfyUI's models, and measuring what that freed.
import { poll } from "../../../base/async.ts";
import type { SystemStats } from "../../../services/comfy/index.ts";
import type { Context } from "../../../services/context.ts";

type Devices = NonNullable<SystemStats["devices"]>;

/** `deferred`: a job is running, and ComfyUI unloads only between jobs. */
export type Freed = { deferred: true } | { before: Devices; after: Devices };

/** ComfyUI's worker may take this long to begin. */
const AT_LEAST_MS = 450;

export async function freeMemory({ comfy, signal }: Context): Promise<Freed> {
  const [{ devices: before = [] }, queue] = await Promise.all([comfy.stats(), comfy.jobs.queue()]);
  await comfy.freeMemory();
  if (queue.length) return { deferred: true };

  const asked = performance.now();
  let after = before;
  const hasSettled = async (): Promise<boolean> => {
    const previous = after;
    after = (await comfy.stats()).devices ?? [];
    const isRising = after.some(({ vram_free }, index) => vram_free > (previous[index]?.vram_free ?? 0));
    return !isRising && performance.now() - asked >= AT_LEAST_MS;
  };
  await poll(hasSettled, { everyMs: 150, timeoutMs: 1500, signal });
  return { before, after };
}
