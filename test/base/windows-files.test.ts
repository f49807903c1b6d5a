import { expect, test } from "bun:test";
import { nameFault, whenFree } from "../../src/base/windows-files.ts";

function failing(times: number, code: string) {
  const change = () => {
    if (++change.calls <= times) throw Object.assign(new Error(code), { code });
    return "done";
  };
  change.calls = 0;
  return change;
}

test.each(["EPERM", "EBUSY", "EACCES"])("on Windows, %s is waited out", async (code) => {
  expect(await whenFree("a", failing(3, code), "win32")).toBe("done");
});

test.each([
  ["win32", "ENOSPC"],
  ["linux", "EPERM"],
] as const)("on %s, %s is not tried again", async (platform, code) => {
  const change = failing(1, code);
  await expect(whenFree("a", change, platform)).rejects.toThrow(code);
  expect(change.calls).toBe(1);
});

test.each([
  ["C:\\a\\what?.json", '"?"'],
  ["docs/a*b/c.md", '"*"'],
  ["C:\\a\\b.json:stream", '":"'],
  ["a\tb", '"\\t"'],
  ["C:\\a\\con.json", "device"],
  ["x/NUL", "device"],
  ["COM1 .tar.gz", "device"],
  ["C:\\a.\\b", "end of a name"],
])("Windows cannot store %j", (path, why) => {
  expect(nameFault(path, "win32")).toContain(why);
  expect(nameFault(path, "linux")).toBeUndefined();
});

test.each([
  "C:\\Users\\Иван Петров\\🦊 (1)\\.a.json",
  "\\\\nas\\share\\console.json",
  "\\\\?\\C:\\a\\com10.json",
  "..\\a/./b",
])("Windows can store %j", (path) => {
  expect(nameFault(path, "win32")).toBeUndefined();
});
