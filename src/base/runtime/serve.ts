// An HTTP listener with WebSocket upgrade, on whichever runtime this is.
import { codeOf, messageOf, Refusal } from "../errors.ts";

export interface Socket {
  send(data: string | Uint8Array): void;
  close(): void;
}

export interface SocketEvents {
  open(socket: Socket): void;
  text(data: string): void;
  close(): void;
}

/** What a handler can do with a request besides answering it. It must return the response that it is given. */
export interface Connection {
  upgrade(events: SocketEvents): Response;
}

export type Handler = (request: Request, connection: Connection) => Response | Promise<Response>;

export interface Listener {
  url: string;
  /** Also ends the connections that are still open. */
  close(): Promise<void>;
}

export type Serve = (hostname: string, port: number, handler: Handler) => { port: number; close(): Promise<void> };

/** Port 0 takes any free port. */
export async function listen(handler: Handler, host = "127.0.0.1", port = 0): Promise<Listener> {
  const { serve } = await ("Deno" in globalThis ? import("./serve-deno.ts") : import("./serve-bun.ts"));
  const origin = `http://${host.includes(":") ? `[${host}]` : host}`;
  try {
    const server = serve(host, port, handler);
    return { url: `${origin}:${server.port}`, close: server.close };
  } catch (error) {
    const cause = codeOf(error) === "EADDRINUSE" ? "it is in use, or not this machine's" : messageOf(error);
    throw new Refusal("unavailable", `Cannot listen on ${origin}:${port}: ${cause}. Choose another --port or --host.`);
  }
}
