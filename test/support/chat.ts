// A chat client that shows MCP Apps, in Chromium, under the specification's default content policy.
// The gallery's benchmark uses it too, so it has types.
import { join } from "node:path";
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Frame, Page } from "playwright-core";

export const APPS = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };

const POLICY =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; media-src 'self' data:; connect-src 'none'";
const EVERYTHING = {
  serverTools: {},
  serverResources: {},
  downloadFile: {},
  message: { text: {} },
  updateModelContext: { text: {} },
};
/** Playwright answers for it; nothing listens there. */
const ORIGIN = "http://chat.test";

let script: Promise<string> | undefined;

async function bundle(): Promise<string> {
  const { outputs } = await Bun.build({ entrypoints: [join(import.meta.dir, "chat-page.js")], format: "iife" });
  return (await outputs[0]?.text()) ?? "";
}

export interface Chat {
  view: Frame;
  /** The tool's result, once the page has been sent it. */
  result: Promise<unknown>;
  /** What the page asked of the chat itself. */
  told: Record<string, unknown[]>;
}

/** Makes a call as the assistant would, and shows the tool's page under it. */
export async function showCall(
  page: Page,
  client: Client,
  name: string,
  args: Record<string, unknown>,
  { theme = "light", capabilities = EVERYTHING as object } = {},
): Promise<Chat> {
  const tool = (await client.listTools()).tools.find((each) => each.name === name);
  const { resourceUri: uri = "" } = (tool?._meta?.ui ?? {}) as { resourceUri?: string };
  const [{ text }] = (await client.readResource({ uri })).contents as [{ uri: string; text: string }];
  const told: Chat["told"] = { message: [], context: [], download: [] };
  await page.exposeFunction("toServer", (method: "callTool" | "readResource", params: never) => client[method](params));
  await page.exposeFunction("record", (kind: string, params: unknown) => told[kind]?.push(params));
  await page.route(`${ORIGIN}/`, (route) => route.fulfill({ contentType: "text/html", body: "<!doctype html><body>" }));
  await page.route(`${ORIGIN}/view`, (route) =>
    route.fulfill({ contentType: "text/html", body: text, headers: { "Content-Security-Policy": POLICY } }),
  );
  await page.goto(ORIGIN);
  script ??= bundle();
  await page.addScriptTag({ content: await script });
  const context = { theme, displayMode: "inline", availableDisplayModes: ["inline", "fullscreen"] };
  await page.evaluate(`show(...${JSON.stringify([args, context, capabilities])})`);
  const result = client.callTool({ name, arguments: args }).then(async (answer) => {
    await page.evaluate(`bridge.sendToolResult(${JSON.stringify(answer)})`);
    return answer;
  });
  result.catch(() => {});
  return { view: page.frames()[1] as Frame, result, told };
}
