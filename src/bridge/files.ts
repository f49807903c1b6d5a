// The custom node's files, as they travel inside the executable. Both compilers embed what a literal `import()` names.
import { VERSION } from "../base/version.ts";

const FILES = {
  "__init__.py": () => import("./__init__.py", { with: { type: "bytes" } }),
  "models.py": () => import("./models.py", { with: { type: "bytes" } }),
  "relay.py": () => import("./relay.py", { with: { type: "bytes" } }),
  "restart.py": () => import("./restart.py", { with: { type: "bytes" } }),
  "web/ask.js": () => import("./web/ask.js", { with: { type: "bytes" } }),
  "web/console.js": () => import("./web/console.js", { with: { type: "bytes" } }),
  "web/editor.js": () => import("./web/editor.js", { with: { type: "bytes" } }),
  "web/graph.js": () => import("./web/graph.js", { with: { type: "bytes" } }),
  "web/history.js": () => import("./web/history.js", { with: { type: "bytes" } }),
  "web/main.js": () => import("./web/main.js", { with: { type: "bytes" } }),
  "web/paint.js": () => import("./web/paint.js", { with: { type: "bytes" } }),
  "web/patch.js": () => import("./web/patch.js", { with: { type: "bytes" } }),
  "web/queue.js": () => import("./web/queue.js", { with: { type: "bytes" } }),
  "web/screenshot.js": () => import("./web/screenshot.js", { with: { type: "bytes" } }),
  "web/snapshot.js": () => import("./web/snapshot.js", { with: { type: "bytes" } }),
  "web/unsaved.js": () => import("./web/unsaved.js", { with: { type: "bytes" } }),
  "web/user.js": () => import("./web/user.js", { with: { type: "bytes" } }),
  "web/view.js": () => import("./web/view.js", { with: { type: "bytes" } }),
  "web/workflows.js": () => import("./web/workflows.js", { with: { type: "bytes" } }),
};

/** Raise it with any change to the page's methods that the other side must know of. */
export const PROTOCOL = "+p3";
export const BRIDGE_VERSION = VERSION + PROTOCOL;

/** Its folder under `custom_nodes`, and so under `/extensions`. */
export const NODE_FOLDER = "comfy-easel-bridge";

export async function nodeFiles(): Promise<Map<string, Uint8Array>> {
  const entries = Object.entries(FILES).map(async ([name, load]) => [name, (await load()).default] as const);
  return new Map(await Promise.all(entries));
}
