import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join, posix, win32 } from "node:path";
import * as fc from "fast-check";
import { canBeWorkspace, safeFileName } from "../../src/services/workspace.ts";
import { easel } from "../support/easel.ts";
import { testUnlessWine } from "../support/needs.ts";
import { scratch } from "../support/scratch.ts";

test.each([
  ["/", false],
  ["/home", false],
  ["/home/a", false],
  ["/usr/lib/app", false],
  ["/home/a/art", true],
  ["C:\\", false],
  ["c:\\users\\A", false],
  ["C:\\Windows\\System32", false],
  ["C:\\Users\\a\\AppData\\Local\\Programs\\app", false],
  ["D:\\Мои работы", true],
])("%s as a workspace: %p", (folder, allowed) => {
  const [home, path] = folder.startsWith("/") ? ["/home/a", posix] : ["C:\\Users\\a", win32];
  expect(canBeWorkspace(folder, home, path)).toBe(allowed);
});

test("no name from a server leaves its folder on any system", async () => {
  const part = fc.oneof(fc.constantFrom("..", ".", "/", "\\", "C:", "nul", " ", "\0"), fc.string());
  await fc.assert(
    fc.property(fc.array(part), (parts) => {
      const name = safeFileName(parts.join(""));
      expect(posix.dirname(posix.join("/out", name))).toBe("/out");
      expect(win32.dirname(win32.resolve("D:\\out", name))).toBe("D:\\out");
      expect(name).not.toMatch(/^nul(\.|$)|[. ]$|\0/);
    }),
  );
});

test("writes stay inside, and a quoted path is understood", async () => {
  const { context, workspace } = await easel();
  expect(await context.workspace.forWriting('"new folder/a.json"')).toBe(join(workspace, "new folder", "a.json"));
  for (const path of ["../a.json", `${workspace}-next-door/a.json`])
    await expect(context.workspace.forWriting(path)).rejects.toThrow("outside the allowed folders");
});

testUnlessWine("symlinks")("a link does not lead a write outside", async () => {
  const { context, workspace } = await easel();
  symlinkSync(scratch(), join(workspace, "out"));
  for (const path of ["out/a.json", "out/new/a.json"])
    await expect(context.workspace.forWriting(path)).rejects.toThrow("outside the allowed folders");
});
