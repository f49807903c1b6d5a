// The registered prompts and their completions, over MCP.
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CompleteRequestSchema,
  ErrorCode,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";
import { quote } from "../base/text.ts";
import { NOBODY, type Services } from "../services/context.ts";
import type { Prompt } from "../tools/prompts.ts";
import { loadPrompts } from "../tools/registry.ts";

/** The protocol's own limit. */
const MOST_COMPLETIONS = 100;

async function promptNamed(name: string): Promise<Prompt> {
  const { PROMPTS } = await loadPrompts();
  if (Object.hasOwn(PROMPTS, name)) return PROMPTS[name] as Prompt;
  throw new McpError(ErrorCode.InvalidParams, `There is no prompt ${quote(name)}.`);
}

/** Call it before the server connects. */
export function offerPrompts(server: Server, services: Services): void {
  server.registerCapabilities({ prompts: {}, completions: {} });
  server.setRequestHandler(ListPromptsRequestSchema, async () => ({
    prompts: Object.entries((await loadPrompts()).PROMPTS).map(([name, prompt]) => ({
      name,
      description: prompt.description,
      arguments: Object.entries(prompt.arguments).map(([name, { description, required }]) => ({
        name,
        description,
        required,
      })),
    })),
  }));
  server.setRequestHandler(GetPromptRequestSchema, async ({ params: { name, arguments: given = {} } }) => {
    const prompt = await promptNamed(name);
    const [missing] =
      Object.entries(prompt.arguments).find(([name, { required }]) => required && !given[name]?.trim()) ?? [];
    if (missing) throw new McpError(ErrorCode.InvalidParams, `${missing} is required.`);
    const text = (await loadPrompts()).promptText(prompt, given);
    return { messages: [{ role: "user", content: { type: "text", text } }] };
  });
  server.setRequestHandler(CompleteRequestSchema, async ({ params: { ref, argument } }) => {
    const wanted = ref.type === "ref/prompt" ? (await promptNamed(ref.name)).arguments[argument.name] : undefined;
    const all = await (await loadPrompts()).completionsOf(wanted, argument.value, { ...services, ...NOBODY });
    const values = all.slice(0, MOST_COMPLETIONS);
    return { completion: { values, total: all.length, hasMore: all.length > values.length } };
  });
}
