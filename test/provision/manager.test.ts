// What differs between the versions of ComfyUI-Manager, and what the Registry says of a release.
import { describe, expect, test } from "bun:test";
import { mockManager } from "../../src/mock/manager.ts";
import { needsNewerComfy, unmetBy } from "../../src/services/hubs/release-support.ts";
import { easel, mockComfy } from "../support/easel.ts";
import { mockRegistry } from "../support/registry.ts";
import { later } from "../support/scratch.ts";
import { HF, HF_PATH, host, published, safetensors } from "./hub.ts";

const ID = "ComfyUI-Glow";
const MANAGERS = [{ dialect: "v3" }, { dialect: "batch" }, { dialect: "v4", version: "4.1" }, { dialect: "v4" }];

async function managed(options, { fault, newest, env, system } = {}) {
  const manager = mockManager({ packs: [{ id: ID, repository: "acme/glow", classes: {}, fault }], ...options });
  const mock = await mockComfy({ plugins: [manager.plugin] });
  if (system) mock.faults.http.push({ path: /system_stats$/, reply: 200, body: { system } });
  const registry = mockRegistry([{ id: ID, versions: [{ version: "1.0.0" }, { version: "2.0.0", ...newest }] }]);
  const caller = { approve: async () => "yes", oneShot: true };
  const { call } = await easel(mock.url, { COMFYUI_REGISTRY_URL: registry.url, ...env }, caller);
  const apply = (name = ID, more = {}) => call("apply_manifest", { manifest: `custom_nodes: [${name}]\n`, ...more });
  return { manager, mock, call, apply };
}

describe.each(MANAGERS)("%j", (options) => {
  test("an id in lower case is installed as the Registry spells it, and ComfyUI is restarted", async () => {
    const { apply, manager } = await managed(options);
    expect((await apply(ID.toLowerCase())).data.state).toBe("done");
    expect([Object.keys(manager.installed), manager.reboots]).toEqual([[ID], 1]);
  });

  test("failed requirements are a failure, though Manager lists the node pack", async () => {
    const { apply, manager } = await managed(options, { fault: "requirements" });
    const reply = await apply();
    expect(reply.data.items).toMatchObject([
      { state: "failed", detail: expect.stringMatching(/unpacked.*install script/) },
    ]);
    expect([Object.keys(manager.installed), manager.reboots]).toEqual([[ID], 0]);
  });
});

test.each(["v3", "v4"])("on %s, a task that a leaving worker missed is started again", async (dialect) => {
  const { apply, mock } = await managed({ dialect });
  mock.faults.http.push({ path: /queue\/start$/, reply: 201, body: {}, times: 1 });
  expect((await apply()).data.state).toBe("done");
});

test("4.1's install is confirmed from its list where the socket is silent", async () => {
  const { apply, mock } = await managed({ dialect: "v4", version: "4.1" });
  mock.faults.socket = "silent";
  expect((await apply()).data.items).toMatchObject([{ state: "installed" }]);
});

describe("a change of version", () => {
  const old = { ver: "1.0.0", cnr_id: ID.toLowerCase(), enabled: true };

  test("is made by the restart, and confirmed after it", async () => {
    const { apply, manager } = await managed({ dialect: "v4" });
    manager.installed[ID] = old;
    expect((await apply(`${ID}@2.0.0`)).data).toMatchObject({ state: "done", items: [{ state: "installed" }] });
    expect(manager.installed[ID].ver).toBe("2.0.0");
  });

  test("is said to be waiting while ComfyUI has jobs", async () => {
    const { apply, call, manager, mock } = await managed({ dialect: "v3" });
    manager.installed[ID] = old;
    mock.faults.hold = true;
    await call("workflow_run", { workflow_ref: "text-to-image", await: false });
    const { items } = (await apply(`${ID}@2.0.0`)).data;
    expect(items).toMatchObject([{ state: "unresolved", detail: expect.stringContaining("next starts") }]);
    expect(manager.installed[ID].ver).toBe("1.0.0");
  });

  test("that the restart does not bring is a failure", async () => {
    const { apply, manager } = await managed({ dialect: "v4" }, { fault: "vanishes" });
    manager.installed[ID] = old;
    expect((await apply(`${ID}@2.0.0`)).data.items).toMatchObject([{ state: "failed" }]);
  });
});

test.each([
  [["--listen"], true],
  [["--listen", "--cpu"], true],
  [["--listen=0.0.0.0"], true],
  [["--listen", "127.0.0.1,::1"], true],
  [["--listen", "127.0.0.1"], false],
  [[], false],
])("Manager 4's refusal under %j names the setting that lifts it", async (flags, isRemote) => {
  const { apply } = await managed({ dialect: "v4", strong: true }, { system: { argv: ["main.py", ...flags] } });
  expect((await apply()).text).toContain(isRemote ? "network_mode = personal_cloud" : "Its security_level");
});

describe("a model through 4.6", () => {
  const bytes = safetensors();
  const entry = { name: "M", type: "VAE", base: "SDXL", save_path: "vae/SDXL", filename: "m.safetensors" };

  async function fetchThrough({ lists, status = 200 }) {
    const hub = await host({ [`${HF_PATH}/m.safetensors`]: published(bytes) });
    const models = lists ? [{ ...entry, url: `${hub.url}${HF_PATH}/m.safetensors?download=true` }] : [];
    const content = Buffer.from(JSON.stringify({ models })).toString("base64");
    const github = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => Response.json({ content }, { status }) });
    later(() => github.stop(true));
    const env = { HF_ENDPOINT: hub.url, COMFYUI_GITHUB_API_URL: github.url.origin };
    const { call, manager } = await managed({ dialect: "v4", version: "4.6", models }, { env });
    const manifest = `models:\n  - url: ${HF}/m.safetensors\n    folder: vae\n`;
    return { manager, call, item: (await call("apply_manifest", { manifest })).data.items[0] };
  }

  test("is asked for exactly as Manager lists it, and found in the list's subfolder afterwards", async () => {
    const { call, item, manager } = await fetchThrough({ lists: true });
    expect(item).toMatchObject({ state: "installed", name: "vae/SDXL/m.safetensors" });
    expect(manager.files.get(item.name)).toEqual(new Uint8Array(bytes));
    expect((await call("download_model", { url: `${HF}/m.safetensors`, folder: "vae" })).data.state).toBe("present");
  });

  test.each([{ lists: false }, { lists: true, status: 403 }])("is left to the user from the start: %j", async (how) => {
    const { item, manager } = await fetchThrough(how);
    expect([item.state, manager.files.size]).toEqual(["unresolved", 0]);
  });
});

describe("what the Registry says of a release", () => {
  test.each([
    [{ status: "Flagged" }, "lists it as flagged"],
    [{ status: "Pending" }, "has not scanned it"],
    [{ supported_comfyui_version: ">=99.0" }, "needs a newer ComfyUI"],
  ])("the plan names the newer release that it passes over: %j", async (newest, cause) => {
    const { apply, manager } = await managed({ dialect: "v4" }, { newest });
    expect((await apply(ID, { dry_run: true })).text).toMatch(new RegExp(`"2.0.0" is passed over, as .*${cause}`));
    await apply();
    expect(manager.installed[ID].ver).toBe("1.0.0");
  });

  test("the plan warns of a release for another system", async () => {
    const [newest, system] = [{ supported_os: ["Microsoft :: Windows"] }, { os: "darwin" }];
    const { apply } = await managed({ dialect: "v4" }, { newest, system });
    expect((await apply(ID, { dry_run: true })).text).toContain('asks for "Microsoft :: Windows"');
  });

  const machine = { os: "linux", torch: "2.9.0+rocm6.4", comfyui: "0.3.64" };
  test.each([
    [{ supported_os: ["OS Independent"], supported_accelerators: null, supported_comfyui_version: "" }, 0, false],
    [{ supported_os: ["MacOS", "POSIX :: Linux"], supported_accelerators: ["GPU :: AMD ROCm"] }, 0, false],
    [{ supported_os: ["MacOS"], supported_accelerators: ["GPU :: NVIDIA CUDA"] }, 2, false],
    [{ supported_comfyui_version: ">=0.3.7, <1" }, 0, false],
    [{ supported_comfyui_version: "==0.3.*" }, 0, false],
    [{ supported_comfyui_version: "~=0.10" }, 1, true],
    [{ supported_comfyui_version: ">0.1,<0.3.64" }, 1, false],
  ])("%j", (release, unmet, needsNewer) => {
    expect([unmetBy(release, machine).length, needsNewerComfy(release, machine)]).toEqual([unmet, needsNewer]);
  });
});
