// One MCP server for each HTTP client, and letting go of those that left without saying so.
import { WebStandardStreamableHTTPServerTransport as Transport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import type { RequestId } from "@modelcontextprotocol/sdk/types.js";
import type { Services } from "../services/context.ts";
import { createServer } from "./server.ts";

/** A count, not a time-out: most clients never end their session, nor start a new one when theirs has expired. */
export const QUIET_SESSIONS_KEPT = 100;

interface Session {
  transport: Transport;
  /** Requests that are still being answered, the client's listening stream included. */
  open: number;
}

export function rpcError(status: number, message: string, headers?: Record<string, string>): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code: -32000, message } }, { status, headers });
}

export class Sessions {
  /** The least recently used comes first. */
  private readonly byId = new Map<string, Session>();

  constructor(private readonly services: Services) {}

  async handle(request: Request): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    const session = id ? this.byId.get(id) : await this.start();
    if (!session) return rpcError(404, "This session has ended. Connect again.");
    session.open++;
    const response = await session.transport.handleRequest(request);
    if (!response.body) {
      this.release(session);
      return response;
    }
    const { readable, writable } = new TransformStream();
    const release = (): void => this.release(session);
    response.body.pipeTo(writable).then(release, release);
    return new Response(readable, response);
  }

  async close(): Promise<void> {
    await Promise.all([...this.byId.values()].map(({ transport }) => transport.close()));
  }

  /** It is kept only if its first request turns out to be `initialize`. */
  private async start(): Promise<Session> {
    const transport = new Transport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => void this.byId.set(id, session),
    });
    const session = { transport, open: 0 };
    transport.onclose = () => void this.byId.delete(transport.sessionId ?? "");
    // A cancelled call gets no reply, so the SDK would hold its connection open for good.
    transport.onmessage = (message) => {
      if ("method" in message && message.method === "notifications/cancelled")
        transport.closeSSEStream(message.params?.requestId as RequestId);
    };
    await createServer(this.services).connect(transport);
    return session;
  }

  private release(session: Session): void {
    session.open--;
    const id = session.transport.sessionId ?? "";
    if (this.byId.delete(id)) this.byId.set(id, session);
    const quiet = [...this.byId.values()].filter(({ open }) => open === 0);
    for (const { transport } of quiet.slice(0, -QUIET_SESSIONS_KEPT)) void transport.close();
  }
}
