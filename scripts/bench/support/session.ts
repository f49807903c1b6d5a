// Bare MCP clients, so that what is timed is the server and not a client library.
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { type Env, EXECUTABLE, listening, start } from "./stage.ts";

interface Response {
  id?: number;
  method?: string;
  result?: { tools?: object[]; content?: { text?: string }[]; isError?: boolean };
}

type Send = (message: { id?: number; method: string; params?: object }) => Promise<Response | undefined>;

export interface Answer {
  text: string;
  pictures: number;
  /** Of the whole result, as JSON. */
  readonly bytes: number;
  isError: boolean;
}

export interface Session {
  pid: number;
  tools: object[];
  call(name: string, args?: object): Promise<Answer>;
  close(): Promise<unknown>;
}

async function open(child: Bun.Subprocess, send: Send): Promise<Session> {
  let id = 0;
  const request = async (method: string, params: object): Promise<NonNullable<Response["result"]>> => {
    const response = await send({ id: ++id, method, params });
    if (!response?.result) throw new Error(`${method} failed: ${JSON.stringify(response)}`);
    return response.result;
  };
  const clientInfo = { name: "bench", version: "0" };
  await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  await send({ method: "notifications/initialized" });
  return {
    pid: child.pid,
    tools: (await request("tools/list", {})).tools ?? [],
    async call(name, args = {}) {
      const result = await request("tools/call", { name, arguments: args });
      const { content = [], isError = false } = result;
      const texts = content.flatMap(({ text }) => text ?? []);
      return {
        text: texts.join("\n"),
        pictures: content.length - texts.length,
        isError,
        get bytes() {
          return Buffer.byteLength(JSON.stringify(result));
        },
      };
    },
    close() {
      child.kill();
      return child.exited;
    },
  };
}

export function overStdio(env: Env, command = [EXECUTABLE, "serve"]): Promise<Session> {
  const child = start(command, env);
  const waiting = new Map<number | undefined, (response?: Response) => void>();
  createInterface(Readable.from(child.stdout))
    .on("line", (line) => {
      const response: Response = line.startsWith("{") ? JSON.parse(line) : {};
      if (!response.method) waiting.get(response.id)?.(response);
    })
    .on("close", () => {
      for (const settle of waiting.values()) settle();
    });
  return open(child, async (message) => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    child.stdin.flush();
    const { id } = message;
    return id
      ? new Promise<Response | undefined>((settle) => waiting.set(id, settle)).finally(() => waiting.delete(id))
      : undefined;
  });
}

/** Starts `serve --http`, and gives a way to open sessions on it. */
export async function httpServer(env: Env): Promise<() => Promise<Session>> {
  const token = crypto.randomUUID();
  const { child, url } = await listening([EXECUTABLE, "serve", "--http"], { ...env, COMFYUI_HTTP_TOKEN: token });
  return () => {
    const headers = new Headers({
      authorization: `Bearer ${token}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
    });
    return open(child, async (message) => {
      const response = await fetch(url, {
        method: "POST",
        headers,
        body: JSON.stringify({ jsonrpc: "2.0", ...message }),
      });
      const session = response.headers.get("mcp-session-id");
      if (session) headers.set("mcp-session-id", session);
      const last = (await response.text()).trimEnd().split("\n").at(-1);
      return last ? JSON.parse(last.replace(/^data: /, "")) : undefined;
    });
  };
}
