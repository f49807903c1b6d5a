// What `tools/list` needs. A build works it out beforehand, so that start-up loads no tool and converts no schema.
import { isObject } from "../base/json.ts";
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

/** A strict converter lets an object hold only the properties that are listed, so a free map could hold nothing. */
export function withMapsAsText(listing: Listing): Listing {
  const asText = (_key: string, schema: unknown): unknown =>
    isObject(schema) && schema.type === "object" && !schema.properties
      ? { type: "string", description: ["A JSON object, as text", schema.description].filter(Boolean).join(". ") }
      : schema;
  return { ...listing, inputSchema: JSON.parse(JSON.stringify(listing.inputSchema), asText) };
}

export async function listedTools(): Promise<Listed[]> {
  if (typeof LISTED_BY_BUILD === "string") return JSON.parse(LISTED_BY_BUILD);
  const [tools, { listingOf }] = await Promise.all([loadTools(), import("./listing.ts")]);
  return tools.map((tool) => ({ name: tool.name, group: tool.group, listing: listingOf(tool) }));
}
