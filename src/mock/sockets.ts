import type { Socket, SocketEvents } from "../base/runtime/serve.ts";
import { concat, u32 } from "./media/bytes.ts";
import { dumps } from "./python.ts";
import type { Server } from "./server.ts";

interface Client {
  socket: Socket;
  previewMetadata: boolean;
}

/** The WebSocket clients. One id has one slot: a newer socket takes it, and either one's closing empties it. */
export class Sockets {
  readonly clients = new Map<string, Client>();
  readonly #open = new Set<Socket>();
  readonly #server: Server;

  constructor(server: Server) {
    this.#server = server;
  }

  accept(clientId: string): SocketEvents {
    const server = this.#server;
    let client: Client;
    let first = true;
    return {
      open: (socket) => {
        client = { socket, previewMetadata: false };
        this.#open.add(socket);
        this.clients.set(clientId, client);
        this.#deliver(client, dumps({ type: "status", data: { status: server.queue.status(), sid: clientId } }));
        const job = server.queue.running;
        if (job?.clientId === clientId && job.node) this.send("executing", { node: job.node }, clientId);
      },
      text: (message) => {
        if (first && message.includes('"feature_flags"')) {
          client.previewMetadata = /"supports_preview_metadata":\s*true/.test(message);
          this.#deliver(client, dumps({ type: "feature_flags", data: server.featureFlags }));
        }
        first = false;
      },
      close: () => {
        this.#open.delete(client?.socket);
        this.clients.delete(clientId);
      },
    };
  }

  /** To one client, or without an id to all. */
  send(type: string, data: unknown, clientId?: string): void {
    for (const client of this.#audience(clientId)) this.#deliver(client, dumps({ type, data }));
  }

  sendStatusText(node: string, message: string, clientId?: string): void {
    const frame = concat(u32(3, Buffer.byteLength(node)), node, message);
    for (const client of this.#audience(clientId)) this.#deliver(client, frame);
  }

  sendPreview(png: Uint8Array, about: object, clientId?: string): void {
    const metadata = dumps({ ...about, image_type: "image/png" });
    for (const client of this.#audience(clientId)) {
      const head = client.previewMetadata ? [u32(4, metadata.length), metadata] : [u32(1, 2)];
      this.#deliver(client, concat(...head, png));
    }
  }

  dropAll(): void {
    for (const socket of this.#open) socket.close();
  }

  #audience(clientId?: string): Client[] {
    if (clientId === undefined || this.#server.options.cloud) return [...this.clients.values()];
    const client = this.clients.get(clientId);
    return client ? [client] : [];
  }

  #deliver(client: Client, frame: string | Uint8Array): void {
    if (this.#server.faults.socket !== "silent") client.socket.send(frame);
  }
}
