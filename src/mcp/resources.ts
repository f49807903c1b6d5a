// The bundled skills, as MCP resources.
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { quote } from "../text.ts";

const RESOURCE_NOT_FOUND = -32002;
const mimeType = "text/markdown";

const uriOf = (name: string): string => `skill://${name}/SKILL.md`;
const skills = async () => (await import("../knowledge/index.ts")).listSkills();

/** Call it before the server connects. */
export function offerResources(server: Server): void {
  server.registerCapabilities({ resources: {} });
  server.setRequestHandler(ListResourcesRequestSchema, async () => ({
    resources: (await skills()).map(({ name, description }) => ({ uri: uriOf(name), name, description, mimeType })),
  }));
  // Clients ask for these whenever resources are offered, and show an error if the method is unknown.
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
  server.setRequestHandler(ReadResourceRequestSchema, async ({ params: { uri } }) => {
    const skill = (await skills()).find(({ name }) => uriOf(name) === uri);
    if (!skill) throw new McpError(RESOURCE_NOT_FOUND, `There is no resource ${quote(uri)}.`, { uri });
    return { contents: [{ uri, mimeType, text: skill.text }] };
  });
}
