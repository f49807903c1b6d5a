// MCP Apps: a client that declares them shows the gallery's page under a run. Any other gets a link, if one is served.
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { JsonObject } from "../base/json.ts";
import { whileUnanswered } from "../features/gallery/calls.ts";
import type { Context, Reply, Services } from "../services/context.ts";
import type { Listing } from "../tools/listing.ts";
import { isShownUnder, PAGE_TOOL, PAGE_TYPE, PAGE_URI } from "../tools/page/access.ts";
import { TOOLS } from "../tools/registry.ts";
import { selectTools } from "../tools/selection.ts";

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

/** The link holds the gallery's token, so a client that came over HTTP, perhaps from another machine, gets none. */
export async function withLink(name: string, reply: Reply, context: Context): Promise<Reply> {
  if (context.session || !isShownUnder(name)) return reply;
  const url = await (await import("../features/gallery/address.ts")).galleryAddress(context);
  const id = url && (reply.data as { prompt_id?: string } | undefined)?.prompt_id;
  return id ? { ...reply, text: `${reply.text}\nThe user can see it at ${url}#id=${id}` } : reply;
}
