import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { importsIn } from "../../src/features/install/node-pack/health.ts";
import { easel, mockComfy } from "../support/easel.ts";
import { filesIn, writeFiles } from "../support/install.ts";
import { testUnlessWine } from "../support/needs.ts";
import { mockRegistry, projectFile } from "../support/registry.ts";
import { scratch } from "../support/scratch.ts";

const fromRegistry = (folder, id, version) => ({
  [`${folder}/pyproject.toml`]: projectFile(id, version),
  [`${folder}/.tracking`]: "pyproject.toml",
});

async function withPacks(files, packs = []) {
  const root = scratch();
  const nodes = join(root, "custom_nodes");
  mkdirSync(nodes);
  writeFiles(nodes, files);
  const objectInfo = { Blur: { input: {}, output: [], python_module: "custom_nodes.Blur.Kit" } };
  const mock = await mockComfy({ root, objectInfo });
  const { call } = await easel(mock.url, { COMFYUI_ROOT: root, COMFYUI_REGISTRY_URL: mockRegistry(packs).url });
  return { call, mock, nodes, manage: (action, id, version) => call("manage_extension", { action, id, version }) };
}

test("an installed pack is described with its nodes, or with why it failed to import", async () => {
  const { call, mock, nodes } = await withPacks({
    ...fromRegistry("Blur.Kit", "Blur", "1.2"),
    "broken/.git/HEAD": "ref: refs/heads/main\n",
    "broken/.git/refs/heads/main": `${"ab".repeat(20)}\n`,
    "broken/.git/config": '[remote "origin"]\n\turl = https://me:token@example.com/o/broken\n',
    "fresh/pyproject.toml": "not toml [",
    "notes.txt": "",
  });
  mock.log(`Traceback (most recent call last):\n  File "x.py", line 3\n    import cv2\nModuleNotFoundError: no cv2`);
  mock.log(`Cannot import ${nodes}/broken module for custom nodes: No module named 'cv2'`);
  expect((await call("find_extensions", {})).text.split("\n")).toEqual([
    `broken abababab: failed to import: "No module named 'cv2'"`,
    "Blur 1.2.0: 1 node loaded",
    "fresh: no nodes loaded; restart ComfyUI if it is new",
  ]);
  const { text } = await call("find_extensions", { id: "Broken" });
  expect(text).toMatch(/git checkout, "https:\/\/example.com\/o\/broken".*> {5}import cv2.*repair/s);
  expect((await call("find_extensions", { id: "blur" })).data.nodes).toEqual(["Blur"]);

  const remote = await easel(mock.url);
  expect((await remote.call("find_extensions", {})).data.packs.map(({ id }) => id)).toEqual(["broken", "Blur.Kit"]);
});

test("only the last start in a log counts, with paths of either system", () => {
  const failure = "Cannot import C:\\a b\\custom_nodes\\kit module for custom nodes: old\r\n";
  const summary = (line) => `Import times for custom nodes:\r\n   0.1 seconds${line}\r\n`;
  const first = failure + summary(" (IMPORT FAILED): C:\\a b\\custom_nodes\\kit");
  expect(importsIn(first).get("kit").error).toBe("old");
  expect(importsIn(first + summary(": C:\\a b\\custom_nodes\\kit")).get("kit")).toEqual({});
});

test("a search pages, marks what is installed, and falls back to a node's name", async () => {
  const packs = ["a", "b", "c", "d"].map((id) => ({ id, description: "blurs", versions: [{ version: "1.0.0" }] }));
  packs[3].versions.push({ version: "2.0.0", status: "Flagged", classes: ["FaceDetailer"] });
  const { call } = await withPacks(fromRegistry("B", "b", "1.0.0"), packs);
  const page = await call("find_extensions", { query: "blur", limit: 2, offset: 1 });
  expect(page.data.packs).toMatchObject([
    { id: "b", installed: true },
    { id: "c", installed: false },
  ]);
  expect(page.text).toContain("1 more: narrow the query, or pass offset 3");
  expect((await call("find_extensions", { query: "FaceDetailer" })).data.packs).toMatchObject([{ id: "d" }]);
  expect((await call("find_extensions", { id: "d" })).text).toContain("2.0.0 (flagged), 1.0.0");
});

test("packs are disabled under Manager's names without consent, and enabled again", async () => {
  const { manage, nodes } = await withPacks({
    ...fromRegistry("kit", "kit", "1.2.3"),
    "night/.git/.cnr-id": "night",
    "Plain/__init__.py": "",
    "single.py": "",
  });
  const ids = ["kit", "night", "plain", "single.py"];
  const before = readdirSync(nodes).sort();
  for (const id of ids) await manage("disable", id);
  expect(readdirSync(nodes).sort()).toEqual([".disabled", "single.py.disabled"]);
  expect(readdirSync(join(nodes, ".disabled")).sort()).toEqual(["Plain", "kit@1_2_3", "night@nightly"]);
  expect((await manage("disable", "kit")).data.changed).toBe(false);
  for (const id of ids) await manage("enable", id);
  expect(readdirSync(nodes).sort()).toEqual([".disabled", ...before]);
  expect((await manage("disable", "../kti")).text).toContain("Nearest: kit");
});

testUnlessWine("symlinks")("a linked pack is disabled where it is, so that a relative link still holds", async () => {
  const { manage, nodes } = await withPacks({ "single.py": "" });
  symlinkSync("../custom_nodes", join(nodes, "linked"));
  await manage("disable", "linked");
  expect(readdirSync(nodes).sort()).toEqual(["linked.disabled", "single.py"]);
  await manage("enable", "linked");
  expect(readdirSync(nodes).sort()).toEqual(["linked", "single.py"]);
});

test("of several copies none is overwritten, and none is picked by chance", async () => {
  const copies = {
    ...fromRegistry(".disabled/kit@1_0_0", "kit", "1.0.0"),
    ...fromRegistry("kit.disabled", "kit", "2.0.0"),
  };
  const { manage, nodes } = await withPacks({ ...copies, "a/x": "new", ".disabled/a/x": "old" });
  expect((await manage("disable", "a")).text).toContain("in the way");
  expect((await manage("enable", "kit")).text).toContain("by version");
  await manage("enable", "kit", "1.0.0");
  for (const other of [["kit", "2.0.0"], ["kit.disabled"]])
    expect((await manage("enable", ...other)).isError).toBe(true);
  expect(filesIn(nodes)).toMatchObject({ "kit/pyproject.toml": projectFile("kit", "1.0.0"), "a/x": "new" });
});
