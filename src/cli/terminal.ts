// A person at a terminal as the caller of a tool. All but the result goes to stderr, so that stdout can be piped.
import { stripVTControlCharacters } from "node:util";
import { type JsonObject, stringifyJson } from "../base/json.ts";
import { clip } from "../base/text.ts";
import type { Caller, Progress, Reply, Services } from "../services/context.ts";
import { invoke } from "../tools/invoke.ts";

const BAR_WIDTH = 20;

function drawLine(text: string): void {
  if (process.stderr.isTTY)
    process.stderr.write(`\r\x1b[K${clip(stripVTControlCharacters(text), (process.stderr.columns || 80) - 1)}`);
}

function drawProgress({ message, fraction }: Progress): void {
  const filled = Math.round(Math.min(1, Math.max(0, fraction ?? 0)) * BAR_WIDTH);
  drawLine(fraction === undefined ? message : `${"█".repeat(filled).padEnd(BAR_WIDTH, "░")} ${message}`);
}

const TERMINAL: Caller = {
  signal: new AbortController().signal,
  oneShot: true,
  progress: drawProgress,
  async approve(plan) {
    if (!process.stdin.isTTY || !process.stderr.isTTY) return "unreachable";
    const { confirm } = await import("@clack/prompts");
    drawLine("");
    console.error(stripVTControlCharacters(plan));
    return (await confirm({ message: "Go ahead?", initialValue: false, output: process.stderr })) === true
      ? "yes"
      : "no";
  },
};

/** Calls a tool and prints its reply. A failure sets the exit code. */
export async function callAndPrint(
  tool: string,
  args: JsonObject,
  { json }: { json?: boolean },
  services: Services,
): Promise<Reply> {
  const reply = await invoke(tool, args, { ...services, ...TERMINAL });
  drawLine("");
  if (json) console.log(stringifyJson(reply.data ?? { text: reply.text }, 2));
  else console[reply.isError ? "error" : "log"](stripVTControlCharacters(reply.text));
  if (reply.isError) process.exitCode = 1;
  return reply;
}
