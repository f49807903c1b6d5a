import { loadSettings, type Settings } from "../base/settings.ts";
import type { Services } from "../services/context.ts";
import { openServices } from "../tools/services.ts";

const SIGNALS = { SIGINT: 130, SIGTERM: 143, SIGHUP: 129 } as const;

/** Runs `work` with the services, and closes them however it ends, by a signal too. */
export async function withServices<T>(
  work: (services: Services) => Promise<T>,
  settings: Settings = loadSettings(),
): Promise<T> {
  const services = await openServices(settings);
  const onSignal = (signal: keyof typeof SIGNALS): void =>
    void services.close().finally(() => process.exit(SIGNALS[signal]));
  for (const signal of Object.keys(SIGNALS)) process.once(signal, onSignal.bind(null, signal as keyof typeof SIGNALS));
  try {
    return await work(services);
  } finally {
    await services.close();
  }
}
