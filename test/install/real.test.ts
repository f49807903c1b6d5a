import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { identify } from "../../src/features/install/process/table.ts";
import { easel } from "../support/easel.ts";
import { filesIn, freeUrl, packageIndex, published, setEnv, writeFiles } from "../support/install.ts";
import { describeIf } from "../support/needs.ts";
import { mockRegistry } from "../support/registry.ts";
import { later } from "../support/scratch.ts";

const ROOT = process.env.COMFYUI_TEST_ROOT;
const NODE = `import easel_test_lib
class Node:
    RETURN_TYPES = ()
    INPUT_TYPES = classmethod(lambda _: {"required": {}})
NODE_CLASS_MAPPINGS = {"EaselTestNode": Node}`;

const describeInstall = describeIf(ROOT, "a spare ComfyUI with its own venv in COMFYUI_TEST_ROOT", {
  optionalInCi: true,
});

describeInstall("a real ComfyUI", () => {
  test("is started, mended, extended, restored and stopped", async () => {
    const nodes = join(ROOT, "custom_nodes");
    writeFiles(nodes, { "easel-broken/__init__.py": "import easel_missing" });
    later(() => rmSync(join(nodes, "easel-broken"), { recursive: true, force: true }));
    const index = packageIndex([{ name: "easel-test-lib", version: "1.0" }]).url;
    setEnv({ PIP_INDEX_URL: index, UV_DEFAULT_INDEX: index });
    const pack = published("easel-kit", {
      "1.0.0": { "__init__.py": NODE, "requirements.txt": "torch\neasel-test-lib" },
    });
    const env = { COMFYUI_ROOT: ROOT, COMFYUI_LAUNCH_ARGS: "--cpu", COMFYUI_REGISTRY_URL: mockRegistry([pack]).url };
    const url = freeUrl();
    const { call } = await easel(url, env, { oneShot: true, detachesWork: true, approve: async () => "yes" });
    later(() => call("process", { action: "stop" }));
    const classes = async () => Object.keys(await (await fetch(`${url}/object_info/EaselTestNode`)).json());
    const state = async () => ({
      packages: (await call("environment")).data.packages,
      files: Object.keys(filesIn(nodes)).filter((path) => !path.includes("__pycache__")),
    });

    await call("process", { action: "start" });
    const before = await state();
    const { checkpoint } = (await call("env_checkpoint", { action: "create" })).data;
    expect((await call("find_extensions", { id: "easel-broken" })).data.error).toBe("No module named 'easel_missing'");
    await call("manage_extension", { action: "disable", id: "easel-broken" });
    await call("manage_extension", { action: "install", id: "easel-kit" });
    expect((await call("process", { action: "restart" })).data.failed_packs).not.toContain("easel-broken");
    expect(await classes()).toEqual(["EaselTestNode"]);

    await call("env_checkpoint", { action: "restore", id: checkpoint });
    expect(await state()).toEqual(before);
    expect(await classes()).toEqual([]);
    const { pid } = (await call("process", { action: "stop" })).data;
    expect((await identify(pid)).started).toBe("");
    await expect(classes()).rejects.toThrow();
  }, 600_000);
});
