import { expect, test } from "bun:test";
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeAtomic } from "../../src/base/files.ts";
import { unpack } from "../../src/features/install/node-pack/archive.ts";
import { easel, mockComfy } from "../support/easel.ts";
import { describeWindows } from "../support/needs.ts";
import { zipOf } from "../support/registry.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { hold } from "./setup.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

async function heldFile() {
  const folder = scratch();
  const file = join(folder, "a.json");
  writeFileSync(file, "old");
  return { folder, file, release: await hold("once", file) };
}

describeWindows("files on Windows", () => {
  test("one that is open elsewhere is replaced once it is let go", async () => {
    const { folder, file, release } = await heldFile();
    expect(() => renameSync(file, `${file}2`)).toThrow();
    const writing = writeAtomic(file, "new");
    await until(() => readdirSync(folder).length === 2);
    await Promise.all([release(), writing]);
    expect([readdirSync(folder), readFileSync(file, "utf8")]).toEqual([["a.json"], "new"]);
  });

  test("one that stays open is named, and left as it was", async () => {
    const { folder, file } = await heldFile();
    await expect(writeAtomic(file, "new")).rejects.toThrow(`${file} is in use or read-only`);
    expect([readdirSync(folder), readFileSync(file, "utf8")]).toEqual([["a.json"], "old"]);
  });

  test.each(["what?.json", "con.json"])("nothing is saved as %s", async (output_file_name) => {
    const { call, workspace } = await easel((await mockComfy()).url);
    const { data } = await call("save_workflow", { workflow_ref: "text-to-image", output_file_name });
    expect([data.code, data.error, readdirSync(workspace)]).toEqual([
      "invalid_argument",
      expect.stringContaining("Windows"),
      [],
    ]);
  });

  test("a node pack with a name that cannot be stored is refused by that name", () => {
    expect(() => unpack(zipOf({ "docs/what?.md": "" }), "kit")).toThrow(/docs\/what\?\.md.*Windows allows no/);
  });

  test("an upload by a path in other letter case is not taken for another file", async () => {
    const { call, workspace } = await easel((await mockComfy()).url);
    writeFileSync(join(workspace, "fox.png"), Buffer.from(PIXEL, "base64"));
    const { data } = await call("upload_image", { file_path: join(workspace.toUpperCase(), "fox.png") });
    expect(data.filename).toBe("fox.png");
  });
});
