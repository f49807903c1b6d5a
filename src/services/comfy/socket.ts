// ComfyUI's WebSocket. It only makes waits shorter and livelier: nothing depends on a message arriving.
import { EventEmitter } from "node:events";
import type WebSocket from "ws";
import { isObject, type JsonObject, parseJson } from "../../base/json.ts";
import type { Http } from "./http.ts";

const CONNECT_WAIT_MS = 1000;
const RECONNECT_PAUSE_MS = 2000;

export interface SocketMessage {
  type: string;
  data: JsonObject;
}

/** A sampler's picture so far, or the result of a node such as SaveImageWebsocket. The message does not say whose: it is the running job's. */
export interface Preview {
  picture: Uint8Array;
  extension: "jpg" | "png";
}

export class Socket extends EventEmitter<{ message: [SocketMessage]; preview: [Preview]; opened: []; lost: [] }> {
  /** A `performance.now()`. While it stays open, the server has not restarted since. */
  openedAt = 0;
  private socket?: WebSocket;
  private connecting?: Promise<void>;
  private failedAt = -Infinity;
  private closed = false;

  constructor(
    private readonly http: Http,
    private readonly clientId: () => Promise<string>,
  ) {
    super();
    this.setMaxListeners(0);
  }

  get isOpen(): boolean {
    return this.socket?.readyState === 1;
  }

  /** Settles once the socket is open, has failed, or has taken too long to be worth waiting for. */
  async connect(): Promise<void> {
    if (this.http.server.dialect === "v2") return;
    if (this.closed || performance.now() - this.failedAt < RECONNECT_PAUSE_MS) return;
    this.connecting ??= this.open().catch(() => {
      this.connecting = undefined;
    });
    await this.connecting;
  }

  close(): void {
    this.closed = true;
    this.socket?.terminate();
  }

  private async open(): Promise<void> {
    const [{ default: WebSocket }, clientId] = await Promise.all([import("ws"), this.clientId()]);
    if (this.closed) return;
    const url = new URL(`${this.http.server.url.replace(/^http/, "ws")}/ws`);
    url.searchParams.set("clientId", clientId);
    if (this.http.server.dialect === "cloud") url.searchParams.set("token", this.http.server.apiKey ?? "");
    // ComfyUI would compress each small message on the thread that also answers our requests.
    const socket = new WebSocket(url, {
      headers: this.http.server.headers,
      handshakeTimeout: 10_000,
      perMessageDeflate: false,
    });
    this.socket = socket;
    let opened = false;
    await new Promise<void>((settle) => {
      const timer = setTimeout(settle, CONNECT_WAIT_MS);
      socket.on("open", () => {
        opened = true;
        this.openedAt = performance.now();
        this.emit("opened");
        clearTimeout(timer);
        settle();
      });
      socket.on("message", (frame, isBinary) =>
        isBinary ? this.receiveBinary(frame as Buffer) : this.receive(String(frame)),
      );
      // The close that follows an error does the work; the error's text could hold the address with its token.
      socket.on("error", () => {});
      // Only now may the id be used again: the server drops both sockets of an id when either closes.
      socket.on("close", () => {
        this.connecting = undefined;
        if (opened) this.emit("lost");
        else this.failedAt = performance.now();
        clearTimeout(timer);
        settle();
      });
    });
  }

  /** Two 32-bit numbers come first: the event, where 1 is a preview, and its format. */
  private receiveBinary(frame: Buffer): void {
    if (frame.length <= 8 || frame.readUInt32BE(0) !== 1) return;
    this.emit("preview", { picture: frame.subarray(8), extension: frame.readUInt32BE(4) === 2 ? "png" : "jpg" });
  }

  private receive(text: string): void {
    let message: unknown;
    try {
      message = parseJson(text, { exact: false });
    } catch {
      // Node packs send what they like over this socket.
      return;
    }
    if (isObject(message) && typeof message.type === "string" && isObject(message.data)) {
      this.emit("message", { type: message.type, data: message.data });
    }
  }
}
