import { expect, test } from "bun:test";
import { chmodSync, chownSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeAtomic } from "../../src/base/files.ts";
import { onFile, withFile } from "../replies/setup.ts";
import { command } from "../support/easel.ts";
import { describeIf } from "../support/needs.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const EDIT = { operations: [{ op: "set", node: "3", values: { steps: 5 } }] };
const SOURCE = join(import.meta.dir, "../../src");

test("a read-only workflow is neither edited nor saved over", async () => {
  expect((await onFile("edit_workflow", EDIT)).isError).toBeFalsy();
  const product = await withFile();
  const file = join(product.workspace, "w.json");
  const before = readFileSync(file, "utf8");
  chmodSync(file, 0o444);
  const edited = await product.onFile("edit_workflow", EDIT);
  expect([edited.data.code, edited.text]).toEqual(["not_allowed", expect.stringContaining("read-only")]);
  await expect(writeAtomic(file, "{}")).rejects.toThrow("read-only");
  expect(readFileSync(file, "utf8")).toBe(before);
});

describeIf(process.getuid?.() === 0, "Unix and root", { optionalInCi: true })("as root", () => {
  test("an edited file keeps its owner", async () => {
    const product = await withFile();
    const file = join(product.workspace, "w.json");
    chownSync(file, 1234, 5678);
    expect((await product.onFile("edit_workflow", EDIT)).isError).toBeFalsy();
    expect(statSync(file)).toMatchObject({ uid: 1234, gid: 5678 });
  });
});

test("the next write clears a killed writer's draft and an old one, but no live one and no file of the user's", async () => {
  const folder = scratch();
  const script = `await require(${JSON.stringify(join(SOURCE, "base/files.ts"))}).writeAtomic(process.argv.at(-1),
    (async function* () { yield new Uint8Array(9); await Bun.sleep(60_000); })())`;
  const [killed, alive] = ["killed", "alive"].map((name) =>
    Bun.spawn([process.execPath, "-e", script, join(folder, name)]),
  );
  try {
    await until(() => readdirSync(folder).length === 2);
    killed.kill("SIGKILL");
    await killed.exited;
    for (const name of [`.old.${crypto.randomUUID()}.tmp`, ".mine.tmp"]) {
      writeFileSync(join(folder, name), "");
      utimesSync(join(folder, name), 1, 1);
    }
    await writeAtomic(join(folder, "next"), "text");
    expect(readdirSync(folder).sort()).toEqual([expect.stringMatching(/^\.alive\./), ".mine.tmp", "next"]);
  } finally {
    for (const child of [killed, alive]) child.kill("SIGKILL");
  }
});

test("convert can be repeated, and keeps an API file of the user's that has the same name", async () => {
  const { env, put } = await withFile();
  const program = [process.execPath, join(SOURCE, "main.ts")];
  const convert = () => command(["convert", "w.json", "--out-dir", "api"], env, { program });
  expect([(await convert()).code, (await convert()).code]).toEqual([0, 0]);
  const mine = JSON.stringify({ 1: { class_type: "EmptyImage", inputs: {} } });
  const file = put("api/w.json", mine);
  expect(await convert()).toMatchObject({ code: 1, stderr: expect.stringContaining("would replace") });
  expect(readFileSync(file, "utf8")).toBe(mine);
});
