// Which language the set-up commands speak.
import { unlessRefused } from "../../base/errors.ts";
import { type Env, loadSettings } from "../../base/settings.ts";
import { en, type Texts } from "./en.ts";
import { ru } from "./ru.ts";

export const LANGUAGES = { en, ru };

/** `--lang`, then `COMFYUI_LANG`, then the system's language, which on Windows only `Intl` knows. */
export function textsFor(flag?: string, env: Env = process.env): Texts {
  const language =
    flag ||
    unlessRefused(() => loadSettings(env).COMFYUI_LANG) ||
    env.LC_ALL ||
    env.LC_MESSAGES ||
    env.LANG ||
    Intl.DateTimeFormat().resolvedOptions().locale;
  return /^ru/i.test(language) ? ru : en;
}
