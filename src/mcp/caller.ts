// Reaching the person behind an MCP request: progress, and questions.
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { ServerNotification, ServerRequest } from "@modelcontextprotocol/sdk/types.js";
import type { Approval, Caller } from "../services/context.ts";

type Request = RequestHandlerExtra<ServerRequest, ServerNotification>;

const PROGRESS_EVERY_MS = 200;
const ANSWER_WITHIN_MS = 10 * 60_000;
/** Clients that cannot show a prompt decline it by themselves, sooner than anyone could have read it. */
const FASTEST_READER_MS = 1000;

export function callerOf(server: Server, request: Request): Caller {
  const progressToken = request._meta?.progressToken;
  let sent = 0;
  let sentAt = -Infinity;
  return {
    signal: request.signal,
    oneShot: false,
    session: request.sessionId,
    hasLeft: () => !server.transport,
    progress({ message }) {
      if (progressToken === undefined || performance.now() - sentAt < PROGRESS_EVERY_MS) return;
      sentAt = performance.now();
      // The number must only ever rise, which a job's steps do not: each sampler counts from zero.
      const params = { progressToken, progress: ++sent, message };
      request.sendNotification({ method: "notifications/progress", params }).catch(() => {});
    },
    approve: (plan) => elicit(server, request, plan),
  };
}

async function elicit(server: Server, { requestId, signal }: Request, plan: string): Promise<Approval> {
  if (!server.getClientCapabilities()?.elicitation) return "unreachable";
  const askedAt = performance.now();
  const answer = await server
    .elicitInput(
      {
        message: plan,
        requestedSchema: {
          type: "object",
          properties: { approve: { type: "boolean", title: "Go ahead" } },
          required: ["approve"],
        },
      },
      { relatedRequestId: requestId, signal, timeout: ANSWER_WITHIN_MS },
    )
    .catch(() => undefined);
  if (answer?.action === "accept") return answer.content?.approve === true ? "yes" : "no";
  return answer && performance.now() - askedAt >= FASTEST_READER_MS ? "no" : "unreachable";
}
