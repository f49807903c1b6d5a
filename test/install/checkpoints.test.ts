import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { identify, stopTree, treeOf } from "../../src/features/install/process/table.ts";
import { tasksUnderWay } from "../../src/services/work/records.ts";
import { mockComfy } from "../support/easel.ts";
import {
  describeInstallers,
  distribution,
  filesIn,
  localInstall,
  published,
  run,
  spawnCall,
  TORCH,
  writeFiles,
} from "../support/install.ts";
import { testUnlessWine } from "../support/needs.ts";
import { projectFile } from "../support/registry.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const checkpoint = async ({ call }, label) =>
  (await call("env_checkpoint", { action: "create", label })).data.checkpoint;
const restore = ({ call }, id) => call("env_checkpoint", { action: "restore", id });
const manage = ({ call }, action, id) => call("manage_extension", { action, id });

/** Does by hand what another tool might have done to the environment. */
function replacePackage({ site }, old, fresh) {
  rmSync(join(site, `${old.name}-${old.version}.dist-info`), { recursive: true });
  writeFiles(site, distribution(fresh));
}

describeInstallers("checkpoints", () => {
  test("are listed, found by label and deleted; one of a later format is refused", async () => {
    const local = await localInstall();
    const [first, second] = [await checkpoint(local, "good"), await checkpoint(local)];
    const listed = async () => (await local.call("env_checkpoint", {})).data.checkpoints.map(({ id }) => id);
    expect(await listed()).toEqual([second, first]);
    expect((await restore(local, "good")).text).toBe(`The install already matches ${first}.`);
    await local.call("env_checkpoint", { action: "delete", id: first });
    expect(await listed()).toEqual([second]);
    expect((await restore(local, "../x")).text).toContain("has no checkpoint");

    const folder = local.context.state.path("checkpoints");
    const file = join(folder, readdirSync(folder)[0], `${second}.json`);
    writeFileSync(file, readFileSync(file, "utf8").replace('"format":1', '"format":2'));
    expect((await restore(local, second)).text).toContain("has format 2");
  });

  test("bring back each pack's version and state, whoever changed it, and can themselves be undone", async () => {
    const packs = ["a", "b", "c", "d"].map((id) => published(id, { "1.0.0": {}, "2.0.0": {} }));
    const local = await localInstall({ packs });
    for (const id of ["a", "b", "c"]) await manage(local, "install", `${id}@1.0.0`);
    await manage(local, "disable", "c");
    const [id, before] = [await checkpoint(local), local.snapshot()];

    writeFiles(local.nodes, { "a/pyproject.toml": projectFile("a", "2.0.0"), "a/__init__.py": "# 2.0.0\n" });
    await manage(local, "disable", "a");
    rmSync(join(local.nodes, "b"), { recursive: true });
    await manage(local, "install", "c@2.0.0");
    await manage(local, "install", "d");
    const after = local.snapshot();

    const { data } = await restore(local, id);
    expect(local.snapshot()).toEqual(before);
    local.registry.packs.length = 0;
    await restore(local, data.checkpoint);
    expect(local.snapshot()).toEqual(after);
  });

  test("delete nothing of the user's: a newer pack that holds any is disabled", async () => {
    const local = await localInstall({ packs: ["a", "b"].map((id) => published(id, { "1.0.0": {} })) });
    const id = await checkpoint(local);
    for (const pack of ["b", "a"]) await manage(local, "install", pack);
    writeFiles(local.nodes, { "b/__init__.py": "mine" });
    writeFiles(local.nodes, { "a/models/big.bin": "mine", "draft/__init__.py": "mine", "one.py": "mine" });
    await restore(local, id);
    const mine = Object.entries(filesIn(local.nodes)).filter(([, text]) => text === "mine");
    expect(mine.map(([path]) => path)).toEqual([
      ".disabled/a@1_0_0/models/big.bin",
      ".disabled/b@1_0_0/__init__.py",
      ".disabled/draft/__init__.py",
      "one.py.disabled",
    ]);
  });

  testUnlessWine("git")("move a git checkout back without losing its commits", async () => {
    const local = await localInstall();
    const pack = join(local.nodes, "kit");
    const git = (...args) => run("git", "-C", pack, "-c", "user.name=t", "-c", "user.email=t@example.com", ...args);
    const commit = async (text) => {
      writeFiles(pack, { "__init__.py": text });
      for (const args of [
        ["init", "-b", "main"],
        ["add", "."],
        ["commit", "-m", text],
        ["pack-refs", "--all"],
      ])
        await git(...args);
    };
    await commit("one");
    const id = await checkpoint(local);
    await commit("two");
    await restore(local, id);
    expect(readFileSync(join(pack, "__init__.py"), "utf8")).toBe("one");
    expect(await git("show", "main:__init__.py")).toBe("two");
  });

  test("put back what they can, and name the rest", async () => {
    const [a, b] = ["a", "b"].map((name) => ({ name, version: "1.0" }));
    const local = await localInstall({ installed: [TORCH, a, b], wheels: [a] });
    writeFiles(local.nodes, { "byhand/__init__.py": "" });
    const id = await checkpoint(local);
    for (const each of [a, b, TORCH]) replacePackage(local, each, { ...each, version: "2.0" });
    rmSync(join(local.nodes, "byhand"), { recursive: true });

    const { data, isError } = await restore(local, id);
    expect(await local.versionOf("a")).toBe("1.0");
    expect(isError).toBe(true);
    expect(data.failed).toEqual([
      "could not bring back byhand: it was copied in by hand",
      "b is 2.0, was 1.0: the installer could not get that version",
      expect.stringMatching(/^torch is 2.0, was 2.9.0\+cu130: .*whl\/cu130$/),
    ]);
  });

  test("never swap a GPU build of torch for the plain one that they recorded", async () => {
    const plain = ["torch", "torchvision"].map((name) => ({ name, version: "2.1.0" }));
    const local = await localInstall({ installed: plain, wheels: plain });
    const id = await checkpoint(local);
    replacePackage(local, plain[0], TORCH);
    replacePackage(local, plain[1], { name: "torchvision", version: "3.0" });
    const before = local.snapshot();
    expect((await restore(local, id)).text).toMatch(/special build \(\+cu130\)\n.*torchvision.*must match torch/);
    expect(local.snapshot()).toEqual(before);
  });

  test("leave the packages alone while the user's own ComfyUI runs on them", async () => {
    const mock = await mockComfy();
    const local = await localInstall({ url: mock.url });
    const id = await checkpoint(local);
    writeFiles(local.site, distribution({ name: "extra", version: "1.0" }));
    await local.runsFromHere(mock);
    expect((await restore(local, id)).text).toContain("ComfyUI is running");
    expect(await local.versionOf("extra")).toBe("1.0");
  });
});

describeInstallers("an install that is cut off as pip writes files", () => {
  /** pip will hang halfway through the node pack `kit`. `stalledPip` waits for that. */
  async function stalling(caller) {
    const old = { name: "zlib2", version: "1.0", files: { "zlib2/old.py": "" } };
    const fresh = { ...old, version: "2.0", files: { "zlib2/first.py": "", "stray.py": "", "zlib2/stall.py": "" } };
    const wheels = [old, fresh, { name: "added", version: "1.0" }];
    const packs = [published("kit", { "1.0.0": { "requirements.txt": "added\nzlib2>=2" } })];
    const local = await localInstall({ installer: "pip", installed: [TORCH, old], wheels, packs, caller });
    const flag = join(scratch(), "pid");
    writeFiles(local.site, {
      "stall.pth": "import stall_hook",
      "stall_hook.py": `import os, sys, time
def hook(event, args):
    flag = ${JSON.stringify(flag)}
    if event == "open" and str(args[0]).endswith(os.path.join("zlib2", "stall.py")) and not os.path.exists(flag):
        os.makedirs(os.path.join(flag, str(os.getpid())))
        time.sleep(60)
sys.addaudithook(hook)`,
    });
    const stalledPip = async () => identify(Number(await until(() => existsSync(flag) && readdirSync(flag)[0])));
    return { local, before: local.snapshot(), stalledPip };
  }

  test("by a cancel is rolled back in its worker", async () => {
    const { local, before, stalledPip } = await stalling({ detachesWork: true });
    const installing = manage(local, "install", "kit");
    const pip = await stalledPip();
    const [{ id }] = await tasksUnderWay(local.context.state);
    await local.call("interrupt_workflow", { prompt_id: id });
    const rolledBack = expect.stringContaining("Everything was rolled back");
    expect(await installing).toMatchObject({ text: rolledBack, data: { id, state: "cancelled" } });
    expect(local.snapshot()).toEqual(before);
    expect(await treeOf([pip])).toEqual([]);
  });

  test.each(["with pip", "leaving pip running"])("by a kill, %s, is undone by a restore", async (how) => {
    const { local, before, stalledPip } = await stalling();
    const server = spawnCall(local, "manage_extension", { action: "install", id: "kit" });
    const pip = await stalledPip();
    server.kill("SIGKILL");
    await server.exited;
    if (how === "with pip") await stopTree([pip], 0);
    expect(existsSync(join(local.site, "stray.py"))).toBe(true);
    // The dead server's lock would lapse by itself, in ten seconds.
    rmSync(join(local.root, ".comfy-easel.lock"), { recursive: true });

    const { text } = await manage(local, "install", "kit");
    const { data } = await restore(local, /did not finish.*"(cp-\w+)"/.exec(text)[1]);
    expect(data.failed).toEqual([]);
    expect(local.snapshot()).toEqual(before);
    expect(await treeOf([pip])).toEqual([]);
    expect((await local.call("environment", {})).text).not.toContain("did not finish");
  });
});
