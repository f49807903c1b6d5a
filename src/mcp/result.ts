// A reply as MCP carries it. Every one passes through here, and so is held to the size that clients take.
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { JsonObject } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import type { Reply } from "../services/context.ts";

/** For the field names around the parts, and for saying what was left out. */
const SPARE_BYTES = 1000;

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? "");

export const fitsWhole = (result: CallToolResult): boolean => bytesOf(result) <= LIMITS.replyBytes;

/** A client's JSON parser would round a 64-bit seed, so it goes as text, as it is given. */
const forClient = (data: object): JsonObject =>
  JSON.parse(JSON.stringify(data, (_key, value) => (typeof value === "bigint" ? `${value}` : value)));

function cut(text: string, room: number): string {
  let kept = text;
  while (bytesOf(kept) > room) kept = kept.slice(0, (kept.length * room) / bytesOf(kept)).toWellFormed();
  return kept === text ? text : `${kept}… (cut short)`;
}

/** The text has first claim on the room, then the pictures, then the data's fields from the smallest up. */
export function resultOf(reply: Reply, structured: boolean): CallToolResult {
  let room = LIMITS.replyBytes - SPARE_BYTES;
  const text = cut(reply.text, room);
  room -= bytesOf(text);
  const leftOut: string[] = [];
  function fits(name: string, bytes: number): boolean {
    if (bytes > room) return !leftOut.push(name);
    room -= bytes;
    return true;
  }

  const pictures = (reply.images ?? [])
    .map(({ data, mimeType }) => ({ type: "image" as const, data: data.toBase64(), mimeType }))
    .filter((picture, index) => fits(`picture ${index + 1}`, bytesOf(picture)));
  const given = structured && reply.data;
  const data = given && forClient(given);
  if (data) {
    const sizes = Object.entries(data).map((field) => ({ name: field[0], bytes: bytesOf(field) }));
    for (const { name, bytes } of sizes.sort((a, b) => a.bytes - b.bytes))
      if (!fits(`the data's ${name}`, bytes)) delete data[name];
  }
  const note = leftOut.length > 0 ? `\nToo large for a reply, and left out: ${leftOut.join(", ")}.` : "";
  return {
    content: [{ type: "text", text: text + note }, ...pictures],
    ...(reply.isError && { isError: true }),
    ...(data && { structuredContent: data }),
  };
}
