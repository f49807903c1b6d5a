// What `tools/list` needs. A build works it out beforehand, so that start-up loads no tool and converts no schema.
import type { Listing } from "./listing.ts";
import { loadTools, type ToolEntry } from "./registry.ts";

export type Listed = Pick<ToolEntry, "name" | "group"> & { listing: Listing };

declare const LISTED_BY_BUILD: string | undefined;

/** With one server there is nothing to choose, so the argument is not listed. */
export function withServerListed(listing: Listing, names: readonly string[]): Listing {
  if (names.length < 2) return listing;
  const properties = { ...listing.inputSchema.properties, server: { type: "string", enum: names } };
  return { ...listing, inputSchema: { ...listing.inputSchema, properties } };
}

export async function listedTools(): Promise<Listed[]> {
  if (typeof LISTED_BY_BUILD === "string") return JSON.parse(LISTED_BY_BUILD);
  const [tools, { listingOf }] = await Promise.all([loadTools(), import("./listing.ts")]);
  return tools.map((tool) => ({ name: tool.name, group: tool.group, listing: listingOf(tool) }));
}
