import { codeOf } from "./errors.ts";
import { splitVariable } from "./server-names.ts";
import { type Env, SETTING_NAMES, SETTINGS } from "./settings.ts";

/** A process id can be used again, so a sign of life must also be this recent. */
const SILENT_MS = 120_000;

/** Whether one of our processes, which last wrote to its record at `seenAt`, is still at work. */
export function isAtWork(pid: number, seenAt: number): boolean {
  return Date.now() - seenAt <= SILENT_MS && isAlive(pid);
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** For another program: our environment without the secret settings, in any letter case. */
export function envWithoutSecrets(): Env {
  const secrets: string[] = SETTING_NAMES.filter((name) => "secret" in SETTINGS[name]);
  const inherited = Object.entries(process.env).filter(
    ([name]) => !secrets.includes(splitVariable(name.toUpperCase())[0]),
  );
  return Object.fromEntries(inherited);
}
