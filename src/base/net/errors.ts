import { Refusal } from "../errors.ts";

/** `refused` and `offline` mean that nothing was sent. After the others, the request may still have taken effect. */
export type Silence = "refused" | "offline" | "timeout" | "dropped";

/** No answer came from the server itself. */
export class Unreachable extends Refusal {
  /** How long the server asked us to wait. */
  retryAfterMs?: number;

  constructor(
    message: string,
    override readonly cause: Silence,
  ) {
    super(cause === "offline" ? "not_allowed" : "unreachable", message);
  }
}

const CODES_BY_STATUS = { 401: "unauthorized", 403: "unauthorized", 404: "not_found", 429: "busy" } as const;

export class HttpError extends Refusal {
  /** How long the server asked us to wait. */
  retryAfterMs?: number;

  constructor(
    message: string,
    readonly status: number,
    readonly body: string,
  ) {
    super(CODES_BY_STATUS[status as keyof typeof CODES_BY_STATUS] ?? "server_error", message);
  }
}

/** The result, or undefined where the server has no such thing. An unknown route gives 405 to a POST. */
export async function ifFound<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof HttpError && (error.status === 404 || error.status === 405)) return undefined;
    throw error;
  }
}
