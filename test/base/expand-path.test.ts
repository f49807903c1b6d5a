import { expect, test } from "bun:test";
import { expandPath } from "../../src/base/expand-path.ts";

const env = { USERPROFILE: "C:\\Users\\Иван $& Петров", USERNAME: "Иван", OPENAI_API_KEY: "secret" };

test.each([
  ["%USERPROFILE%\\a.png", `${env.USERPROFILE}\\a.png`],
  ["$env:UserProfile\\a.png", `${env.USERPROFILE}\\a.png`],
  ["D:\\%username%\\100%.png", "D:\\Иван\\100%.png"],
  ["%OPENAI_API_KEY%.png", "%OPENAI_API_KEY%.png"],
  ["%ONEDRIVE%\\a.png", "%ONEDRIVE%\\a.png"],
  ["file:///C:/%D0%AF%20x/a.png", "C:\\Я x\\a.png"],
  ['C:\\AI\\portable"', "C:\\AI\\portable\\"],
])("on Windows %j is %j", (typed, path) => {
  expect(expandPath(typed, "win32", env)).toBe(path);
});

test.each(["%USERPROFILE%/a", 'a"', "file://elsewhere/a"])("on Linux %j stays", (typed) => {
  expect(expandPath(typed, "linux", env)).toBe(typed);
});
