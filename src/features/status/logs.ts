// The console of ComfyUI or of a browser tab, without secrets, colours or redrawn progress bars.

import { stripVTControlCharacters } from "node:util";
import { within } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import { Unreachable } from "../../base/net/errors.ts";
import { redact, rememberSecrets } from "../../base/secrets.ts";
import { matcher } from "../../base/text.ts";
import { callPage } from "../../services/comfy/bridge.ts";
import type { Context } from "../../services/context.ts";
import { secretsInPrompt } from "../../workflow/secrets.ts";
import { ownLog } from "../install/process/log.ts";

export interface Log {
  text: string;
  /** The ComfyUI that wrote it is no longer running. */
  stopped?: true;
}

const JOBS_READ = 16;
const HISTORY_WAIT_MS = 3000;
const ERROR = /error|exception|traceback|failed|critical|cannot import/i;
const LEVELS = { all: /^/, warning: new RegExp(`warn|deprecat|${ERROR.source}`, "i"), error: ERROR };

export async function browserLog(tab: string | undefined, context: Context): Promise<Log> {
  const { result } = await callPage<{ lines: string[] }>(context, "readConsole", {}, { tab });
  return { text: result.lines.join("\n") };
}

/** A node that fails often prints the key that it was given, whoever queued the job. */
async function learnRecentSecrets({ comfy, settings }: Context): Promise<void> {
  const jobs = await within(
    HISTORY_WAIT_MS,
    comfy.jobs.recent(JOBS_READ).catch(() => []),
  );
  rememberSecrets(settings, jobs?.flatMap(({ prompt }) => secretsInPrompt(prompt)) ?? []);
}

/** The server keeps only its last 300 writes. Of one that we started there is more, even after it has crashed. */
export async function serverLog(context: Context): Promise<Log> {
  const [own] = await Promise.all([ownLog(context), learnRecentSecrets(context)]);
  if (own?.running) return { text: own.text };
  try {
    const entries = await context.comfy.logEntries();
    if (!entries)
      throw new Refusal("unsupported", "This server does not share its console. Read it where ComfyUI runs.");
    return { text: entries.map((entry) => entry.m).join("") };
  } catch (error) {
    if (own && error instanceof Unreachable) return { text: own.text, stopped: true };
    throw error;
  }
}

export function matchingLines(
  log: Log,
  { query, level = "all" }: { query?: string; level?: keyof typeof LEVELS },
  { settings }: Context,
): string[] {
  const matches = matcher(query);
  return recordsOf(redact(stripVTControlCharacters(log.text), settings))
    .filter((record) => LEVELS[level].test(record) && matches(record))
    .flatMap((record) => record.split("\n"));
}

/** A traceback is one record, so that a filter keeps or drops all of it. */
function recordsOf(log: string): string[] {
  const records: string[] = [];
  let inTraceback = false;
  for (const raw of log.split(/\r?\n/)) {
    // A progress bar redraws its line; only its last state matters.
    const line = raw.split("\r").findLast((part) => part.trim());
    if (!line || /^\s*[~^]+\s*$/.test(line)) continue;
    records.push(inTraceback ? `${records.pop()}\n${line}` : line);
    inTraceback = line.includes("Traceback (most recent call last)") || (inTraceback && /^\s/.test(line));
  }
  return records;
}
