// In a chat client's frame, as an MCP App. There is no network: media is read as resources and shown as data: addresses.
import { NOTES_KEPT } from "../../../features/gallery/facts.ts";
import { note } from "../server.ts";
import { route } from "../store.ts";
import { callHandlers } from "./chat-call.ts";
import { readMedia } from "./chat-media.ts";
import type { Host, Route } from "./host.ts";
import { listen, notify, request } from "./rpc.ts";

interface HostContext {
  theme?: string;
  styles?: { variables?: Record<string, string | undefined> };
  displayMode?: string;
  availableDisplayModes?: string[];
}

const root = document.documentElement;

function adopt({ theme, styles, displayMode }: HostContext): void {
  if (theme) root.dataset.theme = theme;
  if (displayMode) root.dataset.mode = displayMode;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) root.style.setProperty(name, value ?? null);
}

const textOf = (text: string): object[] => [{ type: "text", text }];

export async function chatHost(): Promise<Host> {
  root.dataset.mode = "inline";
  listen({ ...callHandlers, "ui/notifications/host-context-changed": adopt, "ui/resource-teardown"() {}, ping() {} });
  const { hostCapabilities: can, hostContext = {} } = await request<{
    hostCapabilities: Record<string, unknown>;
    hostContext?: HostContext;
  }>("ui/initialize", {
    protocolVersion: "2026-01-26",
    appInfo: { name: "comfy-easel", version: "1" },
    appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
  });
  adopt(hostContext);
  new ResizeObserver(() => notify("ui/notifications/size-changed", { height: document.body.offsetHeight })).observe(
    document.body,
  );

  const earlier: Route[] = [];
  const notes: string[] = [];
  const host: Host = {
    isChat: true,
    callTool: (name, args) => request("tools/call", { name, arguments: args }),
    async mediaUrl(file, side, signal) {
      const { blob, mimeType } = await readMedia(file, side, signal);
      return `data:${mimeType};base64,${blob}`;
    },
    async save(file) {
      if (!can.downloadFile) return `This chat cannot save files.${file.path ? ` It is at ${file.path}` : ""}`;
      const resource = { uri: `file:///${encodeURIComponent(file.name)}`, ...(await readMedia(file)) };
      const contents = [{ type: "resource", resource }];
      const { isError } = await request<{ isError?: boolean }>("ui/download-file", { contents });
      return isError ? "It was not saved." : `Saving ${file.name}`;
    },
    async tell(message) {
      const params = { role: "user", content: textOf(message) };
      if (can.message && !(await request<{ isError?: boolean }>("ui/message", params)).isError) return "Sent.";
      note(`said: ${message}`);
      return can.updateModelContext
        ? "The assistant will know with your next message."
        : `Tell the assistant: ${message}`;
    },
    note(text) {
      notes.push(text);
      const content = textOf(notes.slice(-NOTES_KEPT).join("\n"));
      if (can.updateModelContext) request("ui/update-model-context", { content }).catch(() => {});
    },
    go(to, { replace } = {}) {
      if (!replace && route.value) earlier.push(route.value);
      route.set(to);
    },
    back: () => (earlier.length > 0 ? () => route.set(earlier.pop()) : undefined),
  };
  if (hostContext.availableDisplayModes?.includes("fullscreen")) {
    host.toggleFullScreen = async () => {
      const mode = root.dataset.mode === "fullscreen" ? "inline" : "fullscreen";
      adopt({ displayMode: (await request<{ mode: string }>("ui/request-display-mode", { mode })).mode });
    };
  }
  return host;
}
