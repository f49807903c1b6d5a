import { expect, test } from "bun:test";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeAtomic } from "../../src/base/files.ts";
import { easel } from "../support/easel.ts";
import { testUnlessWine } from "../support/needs.ts";
import { scratch } from "../support/scratch.ts";

function existing() {
  const folder = scratch();
  writeFileSync(join(folder, "a.json"), "old");
  return { folder, file: join(folder, "a.json") };
}

test("a disk that fills halfway leaves the old file, and nothing beside it", async () => {
  const { folder, file } = existing();
  async function* filling() {
    yield Buffer.from("new");
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  }
  await expect(writeAtomic(file, filling())).rejects.toThrow("no space");
  expect([readdirSync(folder), readFileSync(file, "utf8")]).toEqual([["a.json"], "old"]);
});

test("a process killed in mid-write leaves the old file", async () => {
  const { folder, file } = existing();
  const script = `import { writeAtomic } from ${JSON.stringify(join(import.meta.dir, "../../src/base/files.ts"))};
    await writeAtomic(${JSON.stringify(file)}, (async function* () { yield Buffer.from("new"); process.kill(process.pid, "SIGKILL"); })());`;
  const child = Bun.spawn([process.execPath, "-e", script]);
  await child.exited;
  expect([readdirSync(folder).length, readFileSync(file, "utf8")]).toEqual([2, "old"]);
});

testUnlessWine("symlinks")("a link and a file's mode survive", async () => {
  const { folder, file } = existing();
  chmodSync(file, 0o640);
  symlinkSync(file, join(folder, "link"));
  await writeAtomic(join(folder, "link"), "new");
  expect(lstatSync(join(folder, "link")).isSymbolicLink()).toBe(true);
  expect([readFileSync(file, "utf8"), statSync(file).mode & 0o777]).toEqual(["new", 0o640]);
});

test("of several writers who must not overwrite, one wins", async () => {
  const file = join(scratch(), "a");
  const results = await Promise.allSettled(
    ["0", "1", "2"].map((text) => writeAtomic(file, text, { overwrite: false })),
  );
  const winners = results.flatMap(({ status }, index) => (status === "fulfilled" ? [`${index}`] : []));
  expect(winners).toEqual([readFileSync(file, "utf8")]);
});

test("updates to shared state are not lost, and an id cannot name another file", async () => {
  const first = await easel();
  const states = [first, await easel(undefined, first.env)].map(({ context }) => context.state);
  await Promise.all(Array.from({ length: 12 }, (_, n) => states[n % 2].update("count", "a", (sum = 0) => sum + 1)));
  expect(await states[0].read("count", "a")).toBe(12);
  await expect(states[0].read("count", "../count/a")).rejects.toThrow("not an id");
});
