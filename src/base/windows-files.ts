// What Windows asks of whoever handles files: patience with those that are open, and names that it can store.
import { win32 } from "node:path";
import { retry } from "./async.ts";
import { codeOf, Refusal } from "./errors.ts";

/** A read-only file gives the same codes. A deleted file stays in its folder until the last program lets go of it. */
const isInUse = (error: unknown): boolean => ["EPERM", "EBUSY", "EACCES", "ENOTEMPTY"].includes(codeOf(error) ?? "");

/** About five seconds. The pauses stay short, to find the gaps that a program leaves when it reads in a loop. */
const PATIENCE = { retries: 50, pauseMs: 5, longestPauseMs: 110 };

/**
 * Windows refuses to replace, move or delete a file while anyone has it open: another comfy-easel, a virus scanner,
 * OneDrive, the indexer. They soon let go, so `change` is tried again.
 */
export async function whenFree<T>(path: string, change: () => T | Promise<T>, platform = process.platform): Promise<T> {
  if (platform !== "win32") return change();
  return retry(async () => change(), { ...PATIENCE, when: isInUse }).catch((error: unknown) => {
    if (!isInUse(error)) throw error;
    throw new Refusal("busy", `${path} is in use or read-only. Close the program that has it open, and try again.`);
  });
}

/** A device, in any folder and with any extension. */
const DEVICE = /^(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)/i;

/** Why this system cannot store a file at `path`, if it cannot. */
export function nameFault(path: string, platform = process.platform): string | undefined {
  if (platform !== "win32") return undefined;
  for (const name of path.slice(win32.parse(path).root.length).split(/[\\/]/)) {
    const forbidden = name.match(/[<>:"|?*]|[^ -\uffff]/)?.[0];
    if (forbidden) return `Windows allows no ${JSON.stringify(forbidden)} in a name`;
    if (DEVICE.test(name)) return `Windows keeps the name "${name.split(".")[0]}" for a device`;
    if (/[. ]$/.test(name) && !/^\.\.?$/.test(name)) return "Windows allows no dot or space at the end of a name";
  }
  return undefined;
}

export function requireValidName(path: string): void {
  const fault = nameFault(path);
  if (fault) throw new Refusal("invalid_argument", `Cannot write ${path}: ${fault}. Choose another name.`);
}
