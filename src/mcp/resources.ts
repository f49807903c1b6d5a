// The registered resources, over MCP.

import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { quote } from "../base/text.ts";
import type { Services } from "../services/context.ts";
import { RESOURCE_KINDS } from "../tools/registry.ts";
import type { ResourceKind } from "../tools/resources/resource.ts";
import { callerOf } from "./caller.ts";

const RESOURCE_NOT_FOUND = -32002;

const kinds = (): Promise<ResourceKind[]> => Promise.all(RESOURCE_KINDS.map(async (load) => (await load()).default));

/** Call it before the server connects. */
export function offerResources(server: Server, services: Services): void {
  server.registerCapabilities({ resources: {} });
  server.setRequestHandler(ListResourcesRequestSchema, async () => ({
    resources: (await Promise.all((await kinds()).map((kind) => kind.list(services)))).flat(),
  }));
  // Clients ask for these whenever resources are offered, and show an error if the method is unknown.
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
  server.setRequestHandler(ReadResourceRequestSchema, async ({ params: { uri } }, request) => {
    for (const kind of await kinds()) {
      const content = await kind.read(uri, { ...services, ...callerOf(server, request) });
      if (content) return { contents: [content] };
    }
    throw new McpError(RESOURCE_NOT_FOUND, `There is no resource ${quote(uri)}.`, { uri });
  });
}
