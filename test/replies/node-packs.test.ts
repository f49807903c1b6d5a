import { join } from "node:path";
import { easel, mockComfy } from "../support/easel.ts";
import { writeFiles } from "../support/install.ts";
import { mockRegistry, projectFile } from "../support/registry.ts";
import { snapshots } from "../support/replies.ts";
import { scratch } from "../support/scratch.ts";
import { once } from "./setup.ts";

/** An install with `blur`, which loaded, and `broken`, which did not. */
async function withPacks() {
  const root = scratch();
  writeFiles(join(root, "custom_nodes"), {
    "blur/pyproject.toml": projectFile("blur", "1.0.0"),
    "blur/.tracking": "pyproject.toml",
    "broken/__init__.py": "",
  });
  const mock = await mockComfy({ root, objectInfo: { Blur: { input: {}, python_module: "custom_nodes.blur" } } });
  mock.log(`Cannot import ${root}/custom_nodes/broken module for custom nodes: No module named 'cv2'`);
  const registry = mockRegistry(
    ["blur", "haze"].map((id) => ({ id, description: "Softens pictures", versions: [{ version: "1.0.0" }] })),
  );
  return easel(mock.url, { COMFYUI_ROOT: root, COMFYUI_REGISTRY_URL: registry.url });
}

const find = async (args) => (await withPacks()).call("find_extensions", args);
const manage = ({ call }, action, id) => call("manage_extension", { action, id });

snapshots({
  "find: the installed ones": () => find({}),
  "find: one that loaded": () => find({ id: "blur" }),
  "find: one that failed to import": () => find({ id: "broken" }),
  "find: one in the Registry": () => find({ id: "haze" }),
  "find: a search": () => find({ query: "softens" }),
  "find: no match": () => find({ query: "zebra" }),
  "manage: disable and enable": async () => {
    const product = await withPacks();
    return [await manage(product, "disable", "blur"), await manage(product, "enable", "blur")];
  },
  "manage: an unknown node pack": async () => manage(await withPacks(), "disable", "blru"),
  "manage: no local install": () => once("manage_extension", { action: "install", id: "kit" }),
});
