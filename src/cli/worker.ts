// The hidden command that does one piece of long work, and ends. services/work/worker.ts starts it.
import { text } from "node:stream/consumers";
import { parseJson } from "../base/json.ts";
import { loadSettings } from "../base/settings.ts";
import { perform } from "../services/work/perform.ts";
import type { Briefing } from "../services/work/worker.ts";
import { openServices } from "../tools/services.ts";

/** How long work that was told to stop may take to tidy up. */
const GRACE_MS = 60_000;

export async function work(): Promise<never> {
  const { settings, server, order } = parseJson(await text(process.stdin)) as Briefing;
  const services = await openServices(loadSettings(settings.env, settings.stored).ofServer(server));
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    process.on(signal, () => {
      stop.abort();
      setTimeout(() => process.exit(1), GRACE_MS);
    });
  }
  await perform(order, services, stop);
  await services.close();
  process.exit();
}
