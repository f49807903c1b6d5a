// One process at a time.
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf, Refusal } from "./errors.ts";

export interface LockOptions {
  waitSeconds?: number;
  /** The refusal for when the wait runs out. */
  busy?: string;
}

/** Holds `<path>.lock` against all processes. The lock of one that was killed lapses after ten seconds. */
export async function withLock<T>(path: string, work: () => Promise<T>, options: LockOptions = {}): Promise<T> {
  const { waitSeconds = 15, busy = `Another comfy-easel process holds ${path}.lock. Try again shortly.` } = options;
  const { default: lockfile } = await import("proper-lockfile");
  await mkdir(dirname(path), { recursive: true });
  const release = await lockfile
    .lock(path, {
      realpath: false,
      retries: { retries: waitSeconds * 40, factor: 1, minTimeout: 25 },
      // A laptop that slept has let the lock lapse; the default would crash the process for it.
      onCompromised: () => {},
    })
    .catch((error: unknown) => {
      throw codeOf(error) === "ELOCKED" ? new Refusal("busy", busy) : error;
    });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
