// What a skill says in code spans, tables of packs and JSON examples is checked against the real thing.
import { expect, test } from "bun:test";
import { parse } from "yaml";
import { listSkills } from "../../src/bundled/index.ts";
import { loadTools } from "../../src/tools/registry.ts";
import { listParameters } from "../../src/workflow/parameters/index.ts";
import { describeShared } from "../support/needs.ts";
import { documentOf, filesOf, furnishedCatalogue, PACKS, prepared } from "./packs.ts";

const tools = await loadTools();

const SKILLS = await listSkills();
const each = test.each(SKILLS.map((skill) => [skill.name, skill]));
const captures = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match.slice(1));
const cellsOf = (row) =>
  row
    .split("|")
    .slice(1, -1)
    .map((cell) => cell.trim());
const packsIn = (text) => captures(text, /pack:([\w.-]+)/g).flat();

each("%s has front matter that other programs can read, and is short", (name, { text, description, body }) => {
  expect(parse(text.split("---")[1])).toEqual({ name, description });
  expect(body).toStartWith("# ");
  expect(body.length).toBeLessThan(2000);
});

describeShared("a skill", () => {
  const catalogue = furnishedCatalogue();
  const parametersOf = (pack) => listParameters(documentOf(pack), catalogue);
  const parameter = (pack, key) => parametersOf(pack).find((one) => one.key === key || one.key.endsWith(`.${key}`));
  const known = new Set([
    ...PACKS.flatMap((pack) => [`pack:${pack.name}`, ...filesOf(pack)]),
    ...PACKS.flatMap(({ name }) =>
      parametersOf(name).flatMap(({ key, label }) => [key.split(".").at(-1), `${label}.${key.split(".").at(-1)}`]),
    ),
    ...SKILLS.map(({ name }) => `skill:${name}`),
    ...tools.flatMap(({ name, input }) => [`comfyui_${name}`, ...Object.keys(input)]),
    ...Array.from(catalogue).flatMap(([type, { input }]) => [
      type,
      ...Object.keys({ ...input.required, ...input.optional }).map((name) => `${type}.${name}`),
    ]),
    "aspect_ratio",
  ]);

  each("%s names only nodes, inputs, tools, packs and files that exist", (_, { body }) => {
    const spans = captures(body.replace(/```.*?```|(?<=` is )`[^`]+`/gs, ""), /`([^`]+)`/g).flat();
    expect(spans.length).toBeGreaterThan(3);
    expect(spans.filter((span) => !known.has(span))).toEqual([]);
  });

  test.each([...new Set(PACKS.map(({ manifest }) => manifest.skill))])("%s gives its packs' own settings", (name) => {
    const { body } = SKILLS.find((skill) => skill.name === name);
    const [header, ...rows] = body
      .split("\n")
      .filter((line) => /^\| (Pack |`pack:)/.test(line))
      .map(cellsOf);
    expect(rows.length).toBeGreaterThan(0);
    for (const row of rows) {
      for (const [column, title] of header.entries()) {
        if (!title.startsWith("`") || !row[column]) continue;
        const found = parameter(packsIn(row[0])[0], title.slice(1, -1));
        const actual = found ? (row[column] === "yes" ? "yes" : `${found.value}`) : "no";
        expect(`${row[0]} ${title} ${actual}`).toBe(`${row[0]} ${title} ${row[column]}`);
      }
    }
    for (const [type, input, value] of captures(body, /`(\w+)\.(\w+)` is `([^`]+)`/g)) {
      const settings = packsIn(body).flatMap(parametersOf);
      const meant = settings.filter(({ nodeClass, paths }) => nodeClass === type && paths[0].endsWith(`.${input}`));
      expect(new Set(meant.map((one) => `${one.value}`))).toEqual(new Set([value]));
    }
  });

  const examples = SKILLS.flatMap(({ name, body }) =>
    captures(body, /```json(.*?)```/gs).map(([json]) => [name, json]),
  );
  test.each(examples)("%s has an example that runs", async (_, json) => {
    const { workflow_ref, overrides, sweep = {} } = JSON.parse(json);
    const all = { ...overrides, ...Object.fromEntries(Object.entries(sweep).map(([key, values]) => [key, values[0]])) };
    const { problems, applied } = await prepared(packsIn(workflow_ref)[0], catalogue, all);
    expect(problems).toEqual([]);
    expect(applied.length).toBeGreaterThanOrEqual(Object.keys(all).length);
  });
});
