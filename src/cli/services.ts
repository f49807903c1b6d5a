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
  for (const [signal, code] of Object.entries(SIGNALS)) {
    // Not `once`: proper-lockfile kills the process when it finds no other listener. A second signal has nothing left
    // to close, and exits at once.
    process.on(signal, () => void services.close().finally(() => process.exit(code)));
  }
  try {
    return await work(services);
  } finally {
    await services.close();
  }
}
