// What the pages point to exists, and what they copy from the source still agrees with it.

import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { TOOL_NOTES } from "../../scripts/reference-notes.ts";
import { LIMITS } from "../../src/base/limits.ts";
import { pathsIn } from "../support/scratch.ts";
import { PAGES, pageNamed, ROOT } from "./pages.ts";

const faultsOf = (find) => PAGES.flatMap((page) => find(page).map((fault) => `${page.name}: ${fault}`));

test("every link leads to a file, and to a heading in it", () => {
  const isBroken = (page, link) => {
    const [path, anchor] = link.split("#");
    const target = path ? posix.join(posix.dirname(page.name), path) : page.name;
    return !existsSync(join(ROOT, target)) || (anchor && !pageNamed(target)?.anchors.includes(anchor));
  };
  expect(faultsOf((page) => page.links.filter((link) => !/^https?:/.test(link) && isBroken(page, link)))).toEqual([]);
});

test("every source file that a page names exists", () => {
  const isPath = (span) => /^(src|test|scripts|\.ci|\.github)\/[\w./-]+$/.test(span);
  expect(faultsOf(({ spans }) => spans.filter((span) => isPath(span) && !existsSync(join(ROOT, span))))).toEqual([]);
});

test.each(["README.md", "README.ru.md"])("%s links to every page", (name) => {
  const pages = PAGES.map((page) => page.name).filter((each) => each.startsWith("docs/"));
  expect(pages.filter((page) => !pageNamed(name).links.includes(page))).toEqual([]);
});

test("architecture.md names every folder of src, features and services", () => {
  const folders = pathsIn(join(ROOT, "src")).flatMap(
    (file) => /^(?:features\/|services\/)?([^/]+\/)[^/]+$/.exec(file)?.[1] ?? [],
  );
  const { spans } = pageNamed("docs/architecture.md");
  expect([...new Set(folders)].filter((folder) => !spans.includes(folder))).toEqual([]);
});

test("limits.md gives each limit of the source", () => {
  const figureOf = ([name, value]) => {
    if (!name.endsWith("Bytes")) return value.toLocaleString("en");
    return value >= 1e6 ? `${value / 1e6} MB` : `${value / 1e3} kB`;
  };
  const { text } = pageNamed("docs/limits.md");
  expect(Object.entries(LIMITS).filter((limit) => !text.includes(`| ${figureOf(limit)}`))).toEqual([]);
});

test("every argument in the reference has a note, and every note an argument", () => {
  const sections = pageNamed("docs/reference.md").text.split("\n## Codes")[0].split("\n### comfyui_").slice(1);
  const rows = sections.flatMap((section) =>
    [...section.matchAll(/^\| `(.+?)`.*\| (.*) \|$/gm)].map(([, name, note]) => [
      `${section.split("\n")[0]} ${name}`,
      note,
    ]),
  );
  expect(
    rows.filter(([, note]) => !note),
    "Add these to scripts/reference-notes.ts",
  ).toEqual([]);
  const noted = Object.entries(TOOL_NOTES).flatMap(([tool, notes]) =>
    Object.keys(notes).map((name) => `${tool} ${name}`),
  );
  expect(noted.filter((name) => !rows.some(([listed]) => listed === name))).toEqual([]);
});
