import { setTimeout as sleep } from "node:timers/promises";
import { formatBytes, lines } from "../../../base/text.ts";
import type { Context, Reply } from "../../../services/context.ts";

const LOOKS = 10;
const LOOK_MS = 150;

/** ComfyUI only sets a flag, which its worker reads between jobs. So the memory is measured, not assumed. */
export async function freeMemory({ comfy, signal }: Context): Promise<Reply> {
  const [{ devices: before = [] }, queue] = await Promise.all([comfy.stats(), comfy.jobs.queue()]);
  await comfy.http.json("/api/free", { json: { unload_models: true, free_memory: true } });
  if (queue.length) return { text: "Models will be unloaded when the running job ends.", data: { deferred: true } };

  let after = before;
  for (let look = 0; look < LOOKS; look++) {
    await sleep(LOOK_MS, undefined, { signal });
    const previous = after;
    after = (await comfy.stats()).devices ?? [];
    const hasSettled = after.every(({ vram_free }, index) => vram_free <= (previous[index]?.vram_free ?? 0));
    if (look > 1 && hasSettled) break;
  }
  const report = after.map(({ name, vram_free, vram_total }, index) => {
    const was = formatBytes(before[index]?.vram_free ?? 0);
    return `${name}: ${formatBytes(vram_free)} of ${formatBytes(vram_total)} free, was ${was}`;
  });
  return { text: lines("Asked ComfyUI to unload its models and caches.", ...report), data: { before, after } };
}
