// In a browser tab, served by `comfy-easel gallery`. The screen is in the address, so reload and Back keep it.
import type { MediaFile } from "../../../features/gallery/facts.ts";
import { ask, note } from "../server.ts";
import { route } from "../store.ts";
import type { Host } from "./host.ts";

const readRoute = (): void => route.set(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
/** The page's own query holds the token. */
const urlOf = ({ key }: MediaFile, side?: number): string =>
  `/media/${encodeURI(key)}${location.search}${side ? `&side=${side}` : ""}`;

export function browserHost(): Host {
  readRoute();
  addEventListener("popstate", readRoute);
  const host: Host = {
    isChat: false,
    async callTool(name, args) {
      const body = JSON.stringify({ name, arguments: args });
      const response = await fetch(`/call${location.search}`, { method: "POST", body }).catch(() => undefined);
      if (response?.ok) return response.json();
      throw new Error(
        response?.status === 401
          ? "The gallery has been started anew. Open the address that it printed."
          : "The gallery does not answer. Start it again with: comfy-easel gallery",
      );
    },
    mediaUrl: async (file, side) => urlOf(file, side),
    async save(file) {
      Object.assign(document.createElement("a"), { href: urlOf(file), download: file.name }).click();
      return `Saving ${file.name}`;
    },
    async tell(message) {
      note(`said: ${message}`);
      return navigator.clipboard.writeText(message).then(
        () => "Copied. Paste it to your assistant.",
        () => `Tell the assistant: ${message}`,
      );
    },
    note: (text) => void ask("note", { text }).catch(() => {}),
    go(to, { replace } = {}) {
      const hash = `#${new URLSearchParams(Object.entries(to).filter(([, value]) => value))}`;
      if (replace) history.replaceState(history.state, "", hash);
      else history.pushState({ hasBack: true }, "", hash);
      readRoute();
    },
    back: () => (history.state?.hasBack ? () => history.back() : () => host.go({})),
  };
  return host;
}
