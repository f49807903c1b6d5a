// The files that travel inside the executable. Both compilers embed only what a literal `import()` names.

export type Text = () => Promise<{ default: unknown }>;

export const PACKS = new Map<string, { manifest: Text; workflow: Text }>(
  Object.entries({
    "z-image-turbo": {
      manifest: () => import("./packs/z-image-turbo/manifest.yaml", { with: { type: "text" } }),
      workflow: () => import("./packs/z-image-turbo/workflow.json", { with: { type: "text" } }),
    },
  }),
);

export const SKILLS = new Map<string, Text>(
  Object.entries({
    "z-image": () => import("./skills/z-image.md", { with: { type: "text" } }),
  }),
);
