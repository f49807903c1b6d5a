// A tool as `tools/list` shows it.
import * as z from "zod";
import { TOOL_PREFIX, type Tool } from "./tool.ts";

export interface Listing {
  name: string;
  description: string;
  inputSchema: { type: "object"; properties?: Record<string, object>; required?: string[] };
  annotations: Record<string, boolean>;
}

/** Some provider refuses each of these, and one bad schema fails a model's whole request. We check arguments anyway. */
const DROPPED_KEYWORDS = [
  "additionalProperties",
  "propertyNames",
  "minLength",
  "maxLength",
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "pattern",
  "minItems",
  "maxItems",
];

const HINTS = {
  reads: { readOnlyHint: true },
  adds: { destructiveHint: false },
  changes: { destructiveHint: true },
};

export function listingOf(tool: Tool & { name: string }): Listing {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(z.object(tool.input), {
    io: "input",
    override({ jsonSchema }) {
      for (const keyword of DROPPED_KEYWORDS) delete jsonSchema[keyword];
      if (jsonSchema.properties && !Object.keys(jsonSchema.properties).length) delete jsonSchema.properties;
    },
  });
  return {
    name: TOOL_PREFIX + tool.name,
    description: tool.description,
    // OpenAI refuses a tool whose schema has no `properties`, even if it takes nothing.
    inputSchema: { type: "object", properties: {}, ...inputSchema } as Listing["inputSchema"],
    annotations: { ...HINTS[tool.effect], ...(!tool.reachesInternet && { openWorldHint: false }) },
  };
}
