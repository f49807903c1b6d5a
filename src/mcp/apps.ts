// MCP Apps: a client that declares them shows the gallery's page under a run. Any other gets a link, if one is served.

import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { lazily } from "../base/async.ts";
import type { JsonObject } from "../base/json.ts";
import { lines } from "../base/text.ts";
import { whileUnanswered } from "../features/gallery/calls.ts";
import type { Context, Reply, Services } from "../services/context.ts";
import type { Listing } from "../tools/listing.ts";
import { fieldsForPage, isShownUnder, PAGE_TOOL, PAGE_TYPE, PAGE_URI } from "../tools/page/access.ts";
import { TOOLS } from "../tools/registry.ts";
import { selectTools } from "../tools/selection.ts";
import { fitsWhole, resultOf } from "./result.ts";

const TOO_LARGE = "This is too large for a chat. `comfy-easel gallery` shows it in a browser.";
const APPS = "io.modelcontextprotocol/ui";

/** The page shows past work, so it is switched off together with the tool that does. */
export function showsPage(server: Server, { settings }: Services): boolean {
  const declared = server.getClientCapabilities()?.extensions?.[APPS] as { mimeTypes?: unknown } | undefined;
  const isDeclared = Array.isArray(declared?.mimeTypes) && declared.mimeTypes.includes(PAGE_TYPE);
  return isDeclared && selectTools(TOOLS, settings).on.some(({ name }) => name === "show_output");
}

export function listedWithPage(listings: Listing[]): Listing[] {
  const shown = { _meta: { ui: { resourceUri: PAGE_URI } } };
  const own = { ...PAGE_TOOL, _meta: { ui: { visibility: ["app"] } } };
  return [...listings.map((listing) => (isShownUnder(listing.name) ? { ...listing, ...shown } : listing)), own];
}

/** Answers a call in such a way that the page can follow it. */
export function whileShown(
  args: JsonObject,
  context: Context,
  answer: (context: Context) => Promise<Reply>,
): Promise<Reply> {
  return whileUnanswered({ args, session: context.session }, (started) => answer({ ...context, page: { started } }));
}

/** The page cannot draw a part of its data, so it gets all of it or a reason. */
export function resultWithPage(name: string, reply: Reply, structured: boolean): CallToolResult {
  const fields = fieldsForPage(name, reply);
  if (name !== PAGE_TOOL.name) return { ...resultOf(reply, structured), ...fields };
  const result = { ...resultOf(reply, false), ...fields };
  return fitsWhole(result) ? result : resultOf({ text: TOO_LARGE, isError: true }, false);
}

const runningGallery = lazily(() => import("../features/gallery/running.ts"));

/**
 * Adds the link to a running gallery, and what the person has done there. The link holds its token, so a client that
 * came over HTTP, perhaps from another machine, gets neither.
 */
export async function withGalleryNews(name: string, reply: Reply, context: Context): Promise<Reply> {
  if (context.session || !isShownUnder(name)) return reply;
  const { hearFromGallery } = await runningGallery();
  // A result must not be lost over its link.
  const running = await hearFromGallery(context).catch(() => undefined);
  if (!running) return reply;
  const id = (reply.data as { prompt_id?: string } | undefined)?.prompt_id;
  return {
    ...reply,
    text: lines(reply.text, ...running.notes, id && `The user can see it at ${running.url}#id=${id}`),
  };
}
