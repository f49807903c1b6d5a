// One plan for all that a workflow lacks, through Manager or into the local install.
import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mockManager } from "../../src/mock/manager.ts";
import { easel, mockComfy } from "../support/easel.ts";
import { describeInstallers, localInstall, published as release, TORCH } from "../support/install.ts";
import { mockRegistry } from "../support/registry.ts";
import { graphOf } from "../workflow/edit/fixtures.ts";
import { HF, HF_PATH, host, published, safetensors, site } from "./hub.ts";

const bytes = safetensors();
const GLOW = { input: { required: { image: ["IMAGE"] } }, output: ["IMAGE"] };
const glowPack = (more) => ({ id: "glow-pack", repository: "acme/glow", classes: { Glow: GLOW }, ...more });
const agrees = { approve: async () => "yes", oneShot: true };

const glowing = (properties = { cnr_id: "glow-pack" }) =>
  graphOf(
    [1, "EmptyImage", [32, 32, 1, 0]],
    [2, "Glow", [], { image: [1, 0, "IMAGE"] }, { properties }],
    [3, "SaveImage", ["out"], { images: [2, 0, "IMAGE"] }],
  );

/** The mock's text-to-image workflow, with a checkpoint that has to be fetched. */
function needingModel(mock) {
  const workflow = JSON.parse(mock.userData.text("workflows/text-to-image.json"));
  const models = [{ name: "m.safetensors", url: `${HF}/m.safetensors`, directory: "checkpoints" }];
  Object.assign(
    workflow.nodes.find(({ id }) => id === 4),
    { widgets_values: ["m.safetensors"], widgets_values_named: undefined, properties: { models } },
  );
  mock.userData.write("workflows/needy.json", JSON.stringify(workflow));
  return { workflow_ref: "server:needy" };
}

async function managed(options, { env, caller = agrees, workflow = glowing() } = {}) {
  const manager = options && mockManager({ packs: [glowPack()], ...options });
  const mock = await mockComfy({ plugins: manager ? [manager.plugin] : [] });
  mock.userData.write("workflows/red.json", JSON.stringify(workflow));
  const registry = mockRegistry([release("glow-pack", { "1.2.0": {} })]);
  const product = await easel(mock.url, { COMFYUI_REGISTRY_URL: registry.url, ...env }, caller);
  const apply = (more) => product.call("apply_manifest", { workflow_ref: "server:red", ...more });
  return { ...product, manager, mock, registry, apply };
}

describe("through ComfyUI-Manager", () => {
  test.each([{ dialect: "v3" }, { dialect: "v3", oldRoutes: true }, { dialect: "v4" }, { dialect: "batch" }])(
    "%j installs the pack and restarts, and the workflow then runs",
    async (options) => {
      const { apply, call, manager, mock } = await managed(options);
      const reply = await apply();
      expect(reply.text).toContain("It passes preflight");
      expect(manager.installed["glow-pack"].ver).toBe("1.2.0");
      await call("workflow_run", { workflow_ref: "server:red" });
      expect(mock.files.output.list()).toHaveLength(1);
      expect((await apply()).data.items).toMatchObject([{ name: "glow-pack", state: "present" }]);
      expect(manager.reboots).toBe(1);
    },
  );

  test("without Manager or a root, the plan says what to put where", async () => {
    const reply = await (await managed()).apply();
    expect(reply.isError).toBe(true);
    expect(reply.data.items[0].state).toBe("unresolved");
    expect(reply.text).toMatch(/glow-pack into custom_nodes/);
  });

  test.each([
    [{ dialect: "v3", packs: [glowPack({ fault: "vanishes" })] }, "does not list it"],
    [{ dialect: "v4", packs: [] }, "Cannot resolve"],
    [{ dialect: "v3", strong: true }, "security_level"],
    [{ dialect: "v4", strong: true }, "security_level"],
    [{ dialect: "batch", strong: true }, "security_level"],
  ])("a task that installs nothing is a failure (%#)", async (options, cause) => {
    const { apply, manager } = await managed(options);
    const reply = await apply();
    expect(reply).toMatchObject({ isError: true, data: { items: [{ state: "failed" }] } });
    expect(reply.text).toContain(cause);
    expect(manager.reboots).toBe(0);
  });

  test("a pack that installs and does not load is not done", async () => {
    const reply = await (await managed({ dialect: "v4", packs: [glowPack({ fault: "broken" })] })).apply();
    expect(reply.isError).toBe(true);
    expect(reply.text).toContain("Still not loaded: Glow");
  });

  test("a ComfyUI with jobs is not restarted", async () => {
    const { apply, call, manager, mock } = await managed({ dialect: "v4" });
    mock.faults.hold = true;
    await call("workflow_run", { workflow_ref: "text-to-image", await: false });
    expect((await apply()).text).toContain("has jobs");
    expect([manager.reboots, Boolean(mock.queue.running)]).toEqual([0, true]);
  });

  test("a restart that never ends is a bounded failure", async () => {
    const { call, manager } = await managed({ dialect: "v3", downMs: Infinity }, { caller: { oneShot: false } });
    const reply = await call("process", { action: "restart", timeout: 1 });
    expect([manager.reboots, reply.isError]).toEqual([1, true]);
  });

  test("a file that names no pack is matched through Manager's list", async () => {
    const { apply, manager } = await managed({ dialect: "v3" }, { workflow: glowing({}) });
    await apply();
    expect(Object.keys(manager.installed)).toEqual(["glow-pack"]);
  });

  test("a release that the Registry has flagged is not handed to Manager", async () => {
    const { apply, manager, registry } = await managed({ dialect: "v4" });
    registry.packs[0].versions[0].status = "Flagged";
    expect((await apply()).isError).toBe(true);
    expect(manager.installed).toEqual({});
  });

  test("a token installs code only where the setting allows it, and a dry run never does", async () => {
    const barred = await managed({ dialect: "v4" }, { caller: {} });
    expect((await barred.apply({ confirm: "abc" })).text).toContain("COMFYUI_ALLOW_INSTALL");
    expect(barred.manager.installed).toEqual({});

    const { apply, manager } = await managed({ dialect: "v4" }, { caller: {}, env: { COMFYUI_ALLOW_INSTALL: "true" } });
    const [, confirm] = /confirm: "(\w+)"/.exec((await apply()).text);
    expect((await apply({ confirm, dry_run: true })).data.state).toBe("planned");
    expect(manager.installed).toEqual({});
    await apply({ confirm });
    expect(Object.keys(manager.installed)).toEqual(["glow-pack"]);
  });

  test.each([
    [published(bytes), true],
    [{ html: "<html>Please log in</html>" }, false],
  ])("a model is handed over only after our own checks (%#)", async (route, lands) => {
    const hub = await host({ [`${HF_PATH}/m.safetensors`]: route });
    const { apply, manager, mock } = await managed({ dialect: "v4" }, { env: { HF_ENDPOINT: hub.url } });
    const reply = await apply(needingModel(mock));
    expect(manager.files.get("checkpoints/m.safetensors")).toEqual(lands ? new Uint8Array(bytes) : undefined);
    expect(reply.text).toContain(lands ? "It passes preflight" : "HF_TOKEN");
  });
});

describe("models on this machine", () => {
  test("the plan gives size and free disk, and nothing is fetched before a yes", async () => {
    const plans = [];
    const approve = async (plan) => (plans.push(plan) > 1 ? "yes" : "no");
    const routes = { [`${HF_PATH}/m.safetensors`]: published(bytes) };
    const { call, mock, model, onDisk } = await site(routes, {}, { caller: { approve } });
    const needy = needingModel(mock);
    expect((await call("get_workflow", needy)).text).toContain("size unknown: checkpoints/m.safetensors");
    expect((await call("apply_manifest", { ...needy, dry_run: true })).text).toContain("1 model (200 kB");
    await call("apply_manifest", needy);
    expect(plans[0]).toMatch(/download 1 model \(200 kB; [\d.]+ [kMGT]B free\)/);
    expect(onDisk()).toEqual([]);
    expect((await call("apply_manifest", needy)).text).toContain("It passes preflight");
    expect(readFileSync(model("checkpoints", "m.safetensors"))).toEqual(bytes);
  });

  const MANIFEST = `# модели\nmodels:\n  - url: ${HF}/a.safetensors\n    folder: loras\n  - url: ${HF}/b.safetensors\n    local_path: vae/b.safetensors\n`;

  test.each([
    ["m.yaml", MANIFEST],
    ["Мой список.YML", `\uFEFF${MANIFEST.replaceAll("\n", "\r\n")}`],
  ])("one failure in %s stops no other item, and a second call continues", async (name, text) => {
    const routes = { [`${HF_PATH}/a.safetensors`]: published(bytes) };
    const { call, hub, onDisk, workspace } = await site(routes, {}, { caller: agrees });
    writeFileSync(join(workspace, name), text);
    const states = async () => (await call("apply_manifest", { manifest: `"${name}"` })).data.items.map((i) => i.state);
    expect(await states()).toEqual(["installed", "failed"]);
    routes[`${HF_PATH}/b.safetensors`] = published(safetensors(1000, 3));
    expect((await states()).sort()).toEqual(["installed", "present"]);
    expect(onDisk().sort()).toEqual(["a.safetensors", "b.safetensors"]);
    expect(hub.transfers().filter(({ path }) => path.endsWith("a.safetensors"))).toHaveLength(1);
  });

  test("a manifest's faults are named by their place", async () => {
    const { call } = await site();
    const { text } = await call("apply_manifest", { manifest: "models:\n  - url: x\n    foldr: loras\n" });
    expect(text).toContain("models.0.folder: is required");
  });
});

describeInstallers("packs on this machine", () => {
  test("a pack that would move torch is left out, and the other is installed", async () => {
    const packs = [
      release("good", { "1.0.0": {} }),
      release("bad", { "1.0.0": { "requirements.txt": "torch==2.1.0" } }),
    ];
    const wheels = [{ name: "torch", version: "2.1.0" }];
    const mock = await mockComfy();
    const { call, nodes, versionOf, runsFromHere } = await localInstall({ packs, wheels, url: mock.url });
    await runsFromHere(mock);
    const { data } = await call("apply_manifest", { manifest: "custom_nodes: [good, bad]\n" });
    expect(data.items.map(({ state }) => state)).toEqual(["installed", "failed"]);
    expect(["good", "bad"].map((id) => existsSync(join(nodes, id)))).toEqual([true, false]);
    expect(await versionOf("torch")).toBe(TORCH.version);
  });

  test("nothing is installed or restarted while the address is another ComfyUI than COMFYUI_ROOT", async () => {
    const manager = mockManager({ dialect: "v4", packs: [glowPack()] });
    const other = await mockComfy({ plugins: [manager.plugin] });
    other.userData.write("workflows/red.json", JSON.stringify(glowing()));
    const local = await localInstall({ packs: [release("glow-pack", { "1.0.0": {} })], url: other.url });
    const before = local.snapshot();
    for (const [tool, args] of [
      ["apply_manifest", { manifest: "custom_nodes: [glow-pack]\n" }],
      ["apply_manifest", { workflow_ref: "server:red", dry_run: true }],
      ["list_packs", { action: "install_deps", workflow_ref: "server:red" }],
    ]) {
      expect((await local.call(tool, args)).data).toMatchObject({
        code: "bad_setting",
        error: expect.stringContaining("does not run from COMFYUI_ROOT"),
      });
    }
    expect(local.snapshot()).toEqual(before);
    expect([local.plans, manager.installed, manager.reboots]).toEqual([[], {}, 0]);
  });
});
