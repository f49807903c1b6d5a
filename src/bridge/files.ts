// The custom node's files, as they travel inside the executable. Both compilers embed what a literal `import()` names.

const FILES = {
  "__init__.py": () => import("./__init__.py", { with: { type: "text" } }),
  "relay.py": () => import("./relay.py", { with: { type: "text" } }),
  "restart.py": () => import("./restart.py", { with: { type: "text" } }),
  "web/ask.js": () => import("./web/ask.js", { with: { type: "text" } }),
  "web/console.js": () => import("./web/console.js", { with: { type: "text" } }),
  "web/editor.js": () => import("./web/editor.js", { with: { type: "text" } }),
  "web/graph.js": () => import("./web/graph.js", { with: { type: "text" } }),
  "web/main.js": () => import("./web/main.js", { with: { type: "text" } }),
  "web/paint.js": () => import("./web/paint.js", { with: { type: "text" } }),
  "web/queue.js": () => import("./web/queue.js", { with: { type: "text" } }),
  "web/screenshot.js": () => import("./web/screenshot.js", { with: { type: "text" } }),
  "web/snapshot.js": () => import("./web/snapshot.js", { with: { type: "text" } }),
  "web/user.js": () => import("./web/user.js", { with: { type: "text" } }),
  "web/view.js": () => import("./web/view.js", { with: { type: "text" } }),
  "web/workflows.js": () => import("./web/workflows.js", { with: { type: "text" } }),
};

/** Its folder under `custom_nodes`, and so under `/extensions`. */
export const NODE_FOLDER = "comfy-easel-bridge";

export async function nodeFiles(): Promise<Map<string, string>> {
  const entries = Object.entries(FILES).map(async ([name, load]) => [name, (await load()).default] as const);
  return new Map(await Promise.all(entries));
}
