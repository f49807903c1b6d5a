import { expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { mockComfy } from "../support/easel.ts";
import { describeInstallers, filesIn, localInstall, published, writeFiles } from "../support/install.ts";
import { until } from "../support/until.ts";

const RELEASES = {
  "1.0.0": { "same.ini": "default", "moved.ini": "one", "gone.ini": "one" },
  "2.0.0": { "same.ini": "default", "moved.ini": "two" },
};
const manage = ({ call }, action, id = "kit") => call("manage_extension", { action, id });

async function edited(files) {
  const local = await localInstall({ packs: [published("kit", RELEASES)] });
  await local.call("env_checkpoint", { action: "create", label: "bare" });
  await manage(local, "install", "kit@1.0.0");
  const kit = join(local.nodes, "kit");
  const installedAt = Date.now();
  await until(() => Date.now() > installedAt + 20);
  writeFiles(kit, files);
  return { ...local, kit, contents: () => Object.values(filesIn(local.nodes)) };
}

describeInstallers("the only copy of an edit", () => {
  test.each(["same.ini", "moved.ini", "gone.ini"])("in %s outlives an update and two restores", async (name) => {
    const local = await edited({ [name]: "my edit" });
    const { checkpoint } = (await manage(local, "update")).data;
    if (name !== "same.ini") await local.call("env_checkpoint", { action: "restore", id: checkpoint });
    expect((await local.call("env_checkpoint", { action: "restore", id: "bare" })).isError).toBeFalsy();
    expect(local.contents()).toContain("my edit");
  });

  test("outlives a restore though it has an old date, as a file that was copied in does", async () => {
    const local = await edited({ "same.ini": "my edit" });
    utimesSync(join(local.kit, "same.ini"), 1, 1);
    await local.call("env_checkpoint", { action: "restore", id: "bare" });
    expect(local.contents()).toContain("my edit");
  });

  test("outlives an update from a release that has left the Registry", async () => {
    const local = await edited({ "moved.ini": "first edit", "gone.ini": "second edit" });
    local.registry.packs[0].versions.shift();
    const { checkpoint } = (await manage(local, "update")).data;
    const files = filesIn(local.kit);
    expect(files).toMatchObject({
      "moved.ini": "two",
      "moved.ini.yours": "first edit",
      "gone.ini.yours": "second edit",
    });
    expect(files["__init__.py.yours"]).toBeUndefined();
    const { checkpoints } = (await local.call("env_checkpoint", { action: "list" })).data;
    expect(checkpoints.find(({ id }) => id === checkpoint).automatic).toBe(false);
  });
});

describeInstallers("an install", () => {
  test.each([
    ["install.py", { "install.py": "" }],
    ["git+https", { "requirements.txt": "git+https://example.invalid/sam.git" }],
  ])("says first that it left %s undone, through either tool", async (what, files) => {
    const mock = await mockComfy();
    const packs = ["kit", "other"].map((id) => published(id, { "1.0.0": files }));
    const local = await localInstall({ packs, url: mock.url });
    await local.runsFromHere(mock);
    const replies = [
      await manage(local, "install"),
      await local.call("apply_manifest", { manifest: "custom_nodes:\n  - other\n" }),
    ];
    for (const { text } of replies)
      expect(text.split("\n", 2)).toEqual([expect.stringMatching(/^Not complete/), expect.stringContaining(what)]);
  });

  test("is refused where neither packaging nor pip can tell whether it breaks a requirement", async () => {
    const local = await localInstall({
      installed: [
        { name: "tint", version: "1.0" },
        { name: "painter", version: "1.0", requires: ["tint<2"] },
      ],
      wheels: [{ name: "tint", version: "2.0" }],
      packs: [published("kit", { "1.0.0": { "requirements.txt": "tint>=2" } })],
    });
    const before = local.snapshot();
    expect((await manage(local, "install")).text).toMatch(/unknown.*neither packaging nor pip/);
    expect(local.snapshot()).toEqual(before);
  });
});
