import type { Serve, SocketEvents } from "./serve.ts";

export const serve: Serve = (hostname, port, handler) => {
  const server = Bun.serve<SocketEvents>({
    hostname,
    port,
    development: false,
    // The default ends a reply that is quiet for ten seconds, as one that waits for a job or a person is.
    idleTimeout: 0,
    fetch: (request, self) =>
      handler(request, {
        upgrade: (data) => new Response(null, { status: self.upgrade(request, { data }) ? 200 : 400 }),
      }),
    websocket: {
      open: (socket) => socket.data.open({ send: (data) => socket.send(data), close: () => socket.terminate() }),
      message: (socket, data) => socket.data.text(data.toString()),
      close: (socket) => socket.data.close(),
    },
  });
  return { port: server.port ?? port, close: async () => void server.stop(true) };
};
