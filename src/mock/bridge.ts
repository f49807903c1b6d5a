// The bridge node, as src/bridge/relay.py behaves, with the real page script.
import { Hono } from "hono";
import { sha256 } from "../base/hash.ts";
import { BRIDGE_VERSION, NODE_FOLDER, nodeFiles } from "../bridge/files.ts";
import type { Plugin } from "./options.ts";
import { bodyOf, empty, json } from "./python.ts";

export interface BridgeOptions {
  token: string;
  version?: string;
  /** Caps every wait for a tab, so that a test of a slow one is quick. It can be changed while the mock runs. */
  longestWaitMs?: number;
}

interface Tab {
  name: string;
  clientId: string;
  socket: unknown;
  version: unknown;
  focusedAt: number;
}

const LOOK_EVERY_MS = 100;

const problem = (kind: string, details = {}, status = 409): Response => json({ problem: kind, ...details }, status);

export async function bridgePlugin(options: BridgeOptions): Promise<Plugin> {
  const { token, version = BRIDGE_VERSION } = options;
  const scripts = [...(await nodeFiles())].filter(([name]) => name.startsWith("web/"));
  const served = new Map(scripts.map(([name, bytes]) => [`/extensions/${NODE_FOLDER}/${name.slice(4)}`, bytes]));
  return (server) => {
    const { sockets } = server;
    const tabs = new Map<string, Tab>();
    const replies = new Map<string, (body: string) => void>();
    const listeners = new Map<string, string>();
    const isOpen = (tab: Tab): boolean => sockets.clients.get(tab.clientId) === tab.socket;
    const openTabs = (): Tab[] => [...tabs.values()].filter(isOpen).sort((a, b) => b.focusedAt - a.focusedAt);
    server.extensions.push(...served.keys());

    function replyTo(nonce: string, tab: Tab, seconds: number): Promise<string | undefined> {
      const start = performance.now();
      const isDue = (): boolean =>
        performance.now() - start > Math.min(seconds * 1000, options.longestWaitMs ?? Infinity);
      const { promise, resolve } = Promise.withResolvers<string | undefined>();
      const timer = setInterval(() => (isDue() || !isOpen(tab)) && resolve(undefined), LOOK_EVERY_MS);
      replies.set(nonce, resolve);
      return promise.finally(() => {
        clearInterval(timer);
        replies.delete(nonce);
      });
    }

    const routes = new Hono();
    for (const route of ["/status", "/call", "/restart"]) {
      routes.use(route, async (c, next) =>
        c.req.header("x-easel-token") === token ? next() : problem("token", {}, 403),
      );
    }
    routes
      .get("/status", () =>
        json({ version, tabs: openTabs().map((tab) => ({ name: tab.name, version: tab.version })) }),
      )
      .post("/restart", () => {
        setTimeout(() => server.restart());
        return json({});
      })
      .post("/hello", async (c) => {
        const body = await bodyOf(c.req);
        const clientId = String(body.client_id);
        const socket = sockets.clients.get(clientId);
        if (!socket) return problem("no_socket");
        const name = sha256(clientId).slice(0, 6);
        const focusedAt = typeof body.idle === "number" ? Date.now() - body.idle * 1000 : 0;
        tabs.set(name, { name, clientId, socket, version: body.version ?? version, focusedAt });
        return json({ version });
      })
      .post("/call", async (c) => {
        const body = await bodyOf(c.req);
        const open = openTabs();
        const tab = open.find(({ name }) => (body.tab ?? name) === name);
        if (!tab) return problem("no_tab", { tabs: open.map(({ name }) => name) });
        const nonce = crypto.randomUUID();
        if (body.listener) listeners.set(nonce, String(body.listener));
        const replied = replyTo(nonce, tab, Number(body.wait));
        sockets.send("comfy_easel.request", { ...(body.request as object), nonce }, tab.clientId);
        const reply = await replied;
        if (reply === undefined) return problem(isOpen(tab) ? "timeout" : "gone", { tab: tab.name });
        return new Response(reply, { headers: { "x-easel-tab": tab.name, "x-easel-tabs": `${open.length}` } });
      })
      .post("/reply/:nonce", async (c) => {
        const [body, deliver] = [await c.req.text(), replies.get(c.req.param("nonce"))];
        deliver?.(body);
        return deliver ? json({}) : problem("not_awaited");
      })
      .post("/echo/:nonce", async (c) => {
        const [{ type, data }, listener] = [await bodyOf(c.req), listeners.get(c.req.param("nonce"))];
        if (!listener || (type !== "executing" && type !== "progress")) return problem("not_awaited");
        sockets.send(type, data, listener);
        return json({});
      });
    return new Hono().route("/comfy_easel", routes).get(`/extensions/${NODE_FOLDER}/:file`, (c) => {
      const script = served.get(`/extensions/${NODE_FOLDER}/${c.req.param("file")}`);
      return script ? new Response(script, { headers: { "content-type": "text/javascript" } }) : empty(404);
    });
  };
}
