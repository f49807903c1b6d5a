import type { Serve, SocketEvents } from "./serve.ts";

declare const Deno: {
  serve(
    options: { hostname: string; port: number; signal: AbortSignal; onListen(): void },
    handler: (request: Request) => Response | Promise<Response>,
  ): { addr: { port: number }; finished: Promise<void> };
  upgradeWebSocket(request: Request): { socket: WebSocket; response: Response };
};

function upgrade(request: Request, events: SocketEvents, stopped: AbortSignal): Response {
  const { socket, response } = Deno.upgradeWebSocket(request);
  const close = (): void => socket.close();
  stopped.addEventListener("abort", close);
  socket.onopen = () => events.open({ send: (data) => socket.readyState === socket.OPEN && socket.send(data), close });
  socket.onmessage = ({ data }) => events.text(String(data));
  socket.onclose = () => {
    stopped.removeEventListener("abort", close);
    events.close();
  };
  return response;
}

export const serve: Serve = (hostname, port, handler) => {
  const stop = new AbortController();
  const server = Deno.serve({ hostname, port, signal: stop.signal, onListen: () => {} }, (request) =>
    handler(request, { upgrade: (events) => upgrade(request, events, stop.signal) }),
  );
  return { port: server.addr.port, close: async () => stop.abort() };
};
