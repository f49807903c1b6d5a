import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "fflate";
import { applyInstall } from "../../src/features/install/install.ts";
import { planInstall } from "../../src/features/install/plan.ts";
import { easel } from "../support/easel.ts";
import {
  describeInstallers,
  distribution,
  filesIn,
  localInstall,
  makeVenv,
  packageIndex,
  published,
  TORCH,
  writeFiles,
} from "../support/install.ts";
import { testUnlessWine } from "../support/needs.ts";
import { zipOf } from "../support/registry.ts";
import { scratch } from "../support/scratch.ts";

const NUMPY = { name: "numpy", version: "1.0" };
const WHEELS = [
  NUMPY,
  { name: "numpy", version: "2.0" },
  { name: "torch", version: "2.1.0" },
  { name: "blurlib", version: "1.0", requires: ["torch", "numpy>=2"] },
  { name: "oldlib", version: "1.0", requires: ["torch<2.5"] },
  { name: "plain", version: "1.0" },
];
const needing = (id, requirements) => published(id, { "1.0.0": { "requirements.txt": requirements } });
const install = (easel, id, more) => easel.call("manage_extension", { action: "install", id, ...more });

/** A package that comes only as source. Building it makes the file `ran`. */
async function sourcePackage(about, ran = "ran") {
  const stem = `${about.name}-${about.version}`;
  const wheel = `${stem}-py3-none-any.whl`;
  const archive = new Bun.Archive({
    [`${stem}/pyproject.toml`]: '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]',
    [`${stem}/backend.py`]: `import shutil
open(${JSON.stringify(ran)}, "w")
def build_wheel(folder, *_, **__):
    shutil.copy("${wheel}", folder)
    return "${wheel}"`,
    [`${stem}/${wheel}`]: zipOf(distribution(about)),
  });
  return { name: about.name, filename: `${stem}.tar.gz`, bytes: gzipSync(await archive.bytes()) };
}

for (const installer of ["uv", "pip"]) {
  describeInstallers(`with ${installer}`, () => {
    test("an install does what its plan said, and a restore undoes it to the byte", async () => {
      const packs = [needing("Blur", "blurlib\n")];
      const local = await localInstall({ installer, installed: [TORCH, NUMPY], wheels: WHEELS, packs });
      const before = local.snapshot();
      const { data } = await install(local, "blur");
      expect(local.plans[0]).toContain("change numpy 1.0 → 2.0; add blurlib 1.0");
      expect([await local.versionOf("numpy"), await local.versionOf("torch")]).toEqual(["2.0", TORCH.version]);
      expect(readFileSync(join(local.site, "blurlib-1.0.dist-info/INSTALLER"), "utf8").trim()).toBe(installer);
      expect(filesIn(local.nodes)["Blur/.tracking"]).toBe("pyproject.toml\n__init__.py\nrequirements.txt");

      const restored = await local.call("env_checkpoint", { action: "restore", id: data.checkpoint });
      expect(restored.data.failed).toEqual([]);
      expect(local.snapshot()).toEqual(before);
    });

    test("a pack that would move torch through a dependency is refused, and torch is not even fetched", async () => {
      const local = await localInstall({ installer, wheels: WHEELS, packs: [needing("old", "plain\noldlib")] });
      const before = local.snapshot();
      const reply = await install(local, "old");
      expect(reply).toMatchObject({ isError: true, text: expect.stringContaining("replace torch 2.9.0+cu130") });
      expect(local.snapshot()).toEqual(before);
      expect(local.plans).toEqual([]);
      expect(local.index.requests.filter((name) => name.startsWith("torch-"))).toEqual([]);
    });
  });
}

describeInstallers("planning", () => {
  test("picks the version that suits the installed torch", async () => {
    const wheels = [
      { name: "xformers", version: "1.0", requires: ["torch==2.9.0"] },
      { name: "xformers", version: "2.0", requires: ["torch==3.0"] },
      { name: "torch", version: "3.0" },
    ];
    const { call } = await localInstall({ wheels });
    const { data } = await call("environment", { action: "plan", packages: ["xformers"] });
    expect(data).toMatchObject({ verdict: "safe", changes: [{ name: "xformers", to: "1.0" }] });
    expect((await call("environment", { packages: ["xformers==2.0"] })).data.verdict).toBe("refused");
  });

  test("refuses to replace a package that an index could not give back", async () => {
    const local = await localInstall({ installed: [NUMPY], wheels: WHEELS });
    writeFiles(local.site, { "numpy-1.0.dist-info/direct_url.json": '{"url": "file:///n.whl", "archive_info": {}}' });
    const { text } = await local.call("environment", { packages: ["numpy>=2"] });
    expect(text).toMatch(/refused.*\n.*numpy 1.0, which was not installed from a package index/);
    expect((await local.call("environment", { packages: ["numpy", "plain"] })).data.verdict).toBe("safe");
  });

  test("says what a change would break, and refuses if that is torch or ComfyUI", async () => {
    const installed = [NUMPY, { name: "vision", version: "1", requires: ["numpy<2", "numpy<1; extra == 'x'"] }];
    const local = await localInstall({ installer: "pip", installed, wheels: WHEELS });
    expect((await local.call("environment", { packages: ["numpy>=2"] })).text).toContain("vision needs numpy<2.");
    writeFiles(local.root, { "requirements.txt": "numpy==1.*" });
    writeFiles(local.site, distribution({ ...TORCH, requires: ["numpy<2"] }));
    const { data } = await local.call("environment", { packages: ["numpy>=2"] });
    expect(data).toMatchObject({
      verdict: "refused",
      why: "It would break ComfyUI, which needs numpy==1.*. It would break torch, which needs numpy<2.",
    });
  });

  test("contacts no package index with COMFYUI_OFFLINE", async () => {
    const local = await localInstall({ wheels: WHEELS, env: { COMFYUI_OFFLINE: "true" } });
    writeFiles(local.nodes, { "kit/requirements.txt": "plain" });
    expect((await local.call("environment", { packages: ["plain"] })).text).toContain("COMFYUI_OFFLINE");
    expect((await local.call("manage_extension", { action: "repair", id: "kit" })).text).toContain("COMFYUI_OFFLINE");
    expect(local.index.requests).toEqual([]);
  });

  test("a requirements file cannot choose where packages come from", async () => {
    const other = packageIndex([{ name: "plain", version: "9.0" }]);
    const wheel = `${other.url.replace("simple", "files")}/plain-9.0-py3-none-any.whl`;
    const files = {
      "requirements.txt": `--index-url ${other.url}\n-r more/deep.txt\nplain @ ${wheel}\n${wheel}\n-e .\n`,
      "more/deep.txt": `-f ${other.url}/plain/\nplain --extra-index-url ${other.url}\n-r ${other.url}/x.txt`,
      "uv.toml": `index-url = "${other.url}"`,
      "install.py": "raise SystemExit(1)",
    };
    const local = await localInstall({ wheels: WHEELS, packs: [published("sly", { "1.0.0": files })] });
    const { text } = await install(local, "sly");
    expect(await local.versionOf("plain")).toBe("1.0");
    expect(other.requests).toEqual([]);
    for (const said of [local.plans[0], text]) expect(said).toMatch(/Left out.*--index-url.*\n.*install.py/);
  });

  test("a source package runs no code before consent, and is built after it", async () => {
    const ran = join(scratch(), "ran");
    const wheels = [await sourcePackage({ name: "source", version: "1.0" }, ran)];
    const local = await localInstall({ wheels, packs: [needing("built", "source"), needing("typo", "nosuch")] });
    expect((await local.call("environment", { id: "built" })).data.verdict).toBe("unresolved");
    expect(existsSync(ran)).toBe(false);
    await install(local, "built");
    expect(await local.versionOf("source")).toBe("1.0");
    expect((await install(local, "typo")).text).toMatch(/cannot be met; nothing was changed.*nosuch/s);
    expect(readdirSync(local.nodes)).toEqual(["built"]);
  });

  test("an old wheel does not stand in for a newer source package, whose replacements need consent anew", async () => {
    const newer = await sourcePackage({ name: "plain", version: "2.0", requires: ["numpy>=2"] });
    const local = await localInstall({
      installed: [NUMPY],
      wheels: [...WHEELS, newer],
      packs: [needing("a", "plain")],
    });
    const before = local.snapshot();
    expect((await install(local, "a")).text).toContain("would also change numpy 1.0 → 2.0");
    expect(local.snapshot()).toEqual(before);
    await install(local, "a");
    expect(local.plans[1]).toContain("change numpy 1.0 → 2.0; add plain 2.0");
    expect(await local.versionOf("plain")).toBe("2.0");
  });

  test("packages of a parent environment are seen, and hidden rather than replaced", async () => {
    const local = await localInstall({ installed: [], wheels: WHEELS, packs: [needing("blur", "blurlib")] });
    const parent = await makeVenv(join(scratch(), "parent"), { pip: true });
    for (const each of [TORCH, NUMPY]) writeFiles(parent.site, distribution(each));
    writeFiles(local.site, { "parent.pth": parent.site });
    const before = local.snapshot();
    const { data } = await install(local, "blur");
    expect(data.packages.map(({ name }) => name)).toEqual(["blurlib", "numpy"]);
    await local.call("env_checkpoint", { action: "restore", id: data.checkpoint });
    expect(local.snapshot()).toEqual(before);
    expect(await local.versionOf("numpy")).toBe("1.0");
  });
});

describeInstallers("installing", () => {
  test("needs consent, and a token alone needs the setting", async () => {
    const caller = { approve: async () => "unreachable" };
    const local = await localInstall({ wheels: WHEELS, packs: [needing("a", "plain"), needing("b", "")], caller });
    expect((await install(local, "a")).text).toContain("COMFYUI_ALLOW_INSTALL");
    const allowed = await easel(local.url, { ...local.env, COMFYUI_ALLOW_INSTALL: "true" }, { oneShot: true });
    const confirm = /confirm: "(\w+)"/.exec((await install(allowed, "a")).text)[1];
    expect((await install(allowed, "b", { confirm })).isError).toBe(true);
    expect(readdirSync(local.nodes)).toEqual([]);
    await install(allowed, "a", { confirm });
    expect(readdirSync(local.nodes)).toEqual(["a"]);
  });

  test("a flagged release is installed only by its number, and only when the person approves", async () => {
    const packs = [published("a", { "1.0.0": { "a.py": "" } })];
    packs[0].versions[0].status = "Flagged";
    const local = await localInstall({ packs });
    expect((await install(local, "a")).text).toContain("as flagged");
    await expect(planInstall([{ id: "a", version: "1.0.0" }], local.context)).rejects.toThrow("as flagged");
    const byToken = await easel(local.url, { ...local.env, COMFYUI_ALLOW_INSTALL: "true" }, { oneShot: true });
    const plan = await install(byToken, "a", { version: "1.0.0" });
    expect(plan.text).toMatch(/FLAGGED.*never installs a flagged release/s);
    expect(plan.text).not.toContain("confirm:");
    expect(readdirSync(local.nodes)).toEqual([]);
    await install(local, "a", { version: "1.0.0" });
    expect(readdirSync(local.nodes)).toEqual(["a"]);
  });

  test("banned versions and archives that leave their folder are refused", async () => {
    const packs = [
      { id: "banned", versions: [{ version: "1.0.0", status: "Banned" }] },
      { id: "slip", versions: [{ version: "1.0.0", zip: zipOf({ "a.py": "", "../../main.py": "x" }) }] },
      { id: "page", versions: [{ version: "1.0.0", zip: "<html>Sign in</html>" }] },
    ];
    const local = await localInstall({ packs });
    expect((await install(local, "banned", { version: "1.0.0" })).text).toContain("as banned");
    expect((await install(local, "slip")).text).toContain("would leave its folder");
    expect((await install(local, "page")).text).toContain("archive of page 1.0.0 is refused");
    expect(readdirSync(local.root).sort()).toEqual(["custom_nodes", "venv"]);
    expect(readdirSync(local.nodes)).toEqual([]);
  });

  test("a failure after the packages and the first pack rolls all of it back", async () => {
    const packs = [needing("blur", "blurlib"), published("two", { "1.0.0": {}, "2.0.0": {} })];
    const local = await localInstall({ installed: [TORCH, NUMPY], wheels: WHEELS, packs });
    await install(local, "two@1.0.0");
    await local.call("manage_extension", { action: "disable", id: "two" });
    writeFileSync(join(local.nodes, ".disabled/two@2_0_0"), "in the way");
    const before = local.snapshot();
    const plan = await planInstall([{ id: "blur" }, { id: "two", action: "update" }], local.context);
    expect(await applyInstall(plan, local.context)).toMatchObject({
      state: "rolled_back",
      failure: { code: "already_exists" },
      rollback: { failedFixes: [], gaps: [] },
    });
    expect(local.snapshot()).toEqual(before);
    expect((await install(local, "blur")).data.changed).toBe(true);
  });

  test("of two servers that agreed to plans at once, the second sees that its plan is stale", async () => {
    const local = await localInstall({ wheels: WHEELS, packs: [needing("a", "plain"), needing("b", "plain")] });
    const other = await easel(local.url, { ...local.env, COMFYUI_STATE_DIR: scratch() });
    const contexts = [local.context, other.context];
    const plans = await Promise.all(["a", "b"].map((id, index) => planInstall([{ id }], contexts[index])));
    const results = await Promise.allSettled(plans.map((plan, index) => applyInstall(plan, contexts[index])));
    expect(results.map(({ reason }) => reason?.message).filter(Boolean)).toEqual([
      expect.stringContaining("has changed"),
    ]);
    expect(readdirSync(local.nodes)).toHaveLength(1);
  });

  test("repair installs what a pack copied in by hand lacks, once", async () => {
    const local = await localInstall({ wheels: WHEELS });
    writeFiles(local.nodes, {
      "My Pack/requirements.txt": "\uFEFFplain  # needed\r\nnumpy; sys_platform == 'none'\r\n",
    });
    const repair = () => local.call("manage_extension", { action: "repair", id: "my pack" });
    expect((await repair()).data.packages).toEqual([{ name: "plain", to: "1.0" }]);
    expect((await repair()).data.changed).toBe(false);
    expect(local.plans).toHaveLength(1);
  });

  test("a git checkout of the same repository counts as installed", async () => {
    const local = await localInstall({ packs: [{ ...needing("kit", ""), repository: "https://example.com/o/Kit" }] });
    writeFiles(local.nodes, { "Other/.git/config": '[remote "origin"]\n\turl = git@example.com:o/kit.git\n' });
    expect((await install(local, "kit")).text).toContain("Other is already installed");
    expect((await local.call("manage_extension", { action: "update", id: "Other" })).text).toContain("with git");
    expect(readdirSync(local.nodes)).toEqual(["Other"]);
  });
});

describeInstallers("updating", () => {
  const releases = {
    "1.0.0": { "old/gone.py": "1", "same.ini": "default", "moved.ini": "one", lib: "a file" },
    "2.0.0": { "same.ini": "default", "moved.ini": "two", "keys.json": "{}", "models/note": "2", "lib/a.py": "2" },
  };

  test("keeps the user's files and edits, and a restore brings back the old release offline", async () => {
    const local = await localInstall({ packs: [published("kit", releases)] });
    await install(local, "kit", { version: "1.0.0" });
    const pack = join(local.nodes, "kit");
    writeFiles(pack, { "old/mine.txt": "mine", "keys.json": "secret", "same.ini": "edit", "moved.ini": "edit" });
    const before = local.snapshot();

    const { data, text } = await local.call("manage_extension", { action: "update", id: "kit" });
    const { ".tracking": _, "pyproject.toml": __, ...files } = filesIn(pack);
    expect(files).toEqual({
      "__init__.py": "# 2.0.0\n",
      "keys.json": "secret",
      "lib/a.py": "2",
      "models/note": "2",
      "moved.ini": "two",
      "moved.ini.yours": "edit",
      "old/mine.txt": "mine",
      "same.ini": "edit",
    });
    expect(text).toContain("moved.ini.yours");

    local.registry.packs.length = 0;
    await local.call("env_checkpoint", { action: "restore", id: data.checkpoint });
    expect(local.snapshot()).toEqual(before);
  });

  testUnlessWine("symlinks")("writes nothing through a link of the user's, and nor does a restore", async () => {
    const local = await localInstall({ packs: [published("kit", releases)] });
    await install(local, "kit", { version: "1.0.0" });
    const [pack, otherDisk] = [join(local.nodes, "kit"), scratch()];
    symlinkSync(otherDisk, join(pack, "models"));
    const before = local.snapshot();

    const { data } = await local.call("manage_extension", { action: "update", id: "kit" });
    expect([filesIn(pack)["__init__.py"], readdirSync(otherDisk)]).toEqual(["# 2.0.0\n", []]);
    await local.call("env_checkpoint", { action: "restore", id: data.checkpoint });
    expect([local.snapshot(), readdirSync(otherDisk)]).toEqual([before, []]);
  });

  test("without a version never goes backwards, and a list cannot name files outside its pack", async () => {
    const local = await localInstall({ packs: [published("kit", releases)] });
    writeFiles(local.nodes, {
      "kit/pyproject.toml": '[project]\nname = "Kit"\nversion = "3.0"',
      "kit/.tracking": "pyproject.toml\r\n../precious.py\r\n",
      "precious.py": "mine",
    });
    expect((await local.call("manage_extension", { action: "update", id: "kit" })).text).toContain("up to date");
    const { data } = await local.call("manage_extension", { action: "update", id: "kit", version: "1.0.0" });
    expect(data.packs).toMatchObject([{ id: "kit", version: "1.0.0" }]);
    rmSync(join(local.nodes, "kit"), { recursive: true });
    expect(filesIn(local.nodes)).toEqual({ "precious.py": "mine" });
  });
});
