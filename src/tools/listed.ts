// What `tools/list` needs. A build works it out beforehand, so that start-up loads no tool and converts no schema.
import type { Listing } from "./listing.ts";
import type { Tool } from "./tool.ts";

export type Listed = Pick<Tool, "name" | "group"> & { listing: Listing };

declare const LISTED_BY_BUILD: string | undefined;

export async function listedTools(): Promise<Listed[]> {
  if (typeof LISTED_BY_BUILD === "string") return JSON.parse(LISTED_BY_BUILD);
  const [{ TOOLS }, { listingOf }] = await Promise.all([import("./index.ts"), import("./listing.ts")]);
  return TOOLS.map((tool) => ({ name: tool.name, group: tool.group, listing: listingOf(tool) }));
}
