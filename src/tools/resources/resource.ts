// What MCP clients can list and read besides the tools.
import type { Context, Services } from "../../services/context.ts";

export interface Resource {
  uri: string;
  name: string;
  description?: string;
  mimeType: string;
}

export type ResourceContent = Pick<Resource, "uri" | "mimeType"> & { _meta?: Record<string, unknown> } & (
    | { text: string }
    | { blob: string }
  );

export interface ResourceKind {
  list(services: Services): Promise<Resource[]>;
  /** Undefined for an address that is not of this kind. */
  read(uri: string, context: Context): Promise<ResourceContent | undefined>;
}
