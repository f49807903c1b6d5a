import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import Papa from "papaparse";
import { Columns } from "../../src/features/batches/columns.ts";
import { readSource } from "../../src/features/batches/sources/source.ts";
import { solid } from "../runs/setup.ts";
import { setupBatch } from "./setup.ts";

const TYPES = { positive_prompt: "STRING", seed: "INT", cfg: "FLOAT", image: "COMBO" };
const PARAMETERS = Object.entries(TYPES).map(([key, type]) => ({ key, type, paths: [], primary: true }));

async function reader() {
  const { put, context } = await setupBatch();
  async function read(name, content) {
    const rows = [];
    const how = {
      columns: new Columns(PARAMETERS, {}),
      take: ({ fields }) => rows.push(fields),
      isResult: () => false,
    };
    await readSource({ each: put(name, content) }, how, context);
    return rows;
  }
  return { read, put };
}

function workbook(...sheets) {
  const cell = (value, at) =>
    value.xml
      ? `<c r="${at}"${value.xml}</c>`
      : value.number
        ? `<c r="${at}"><v>${value.number}</v></c>`
        : `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const row = (cells, n) =>
    `<row r="${n + 1}">${cells.map((value, c) => cell(value, "ABCD"[c] + (n + 1))).join("")}</row>`;
  const each = (write) => sheets.map((_, n) => write(n + 1)).join("");
  const type = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const files = {
    "xl/workbook.xml": `<workbook xmlns:r="${type}"><sheets>${each((n) => `<sheet name="S${n}" sheetId="${n}" r:id="r${n}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${each((n) => `<Relationship Id="r${n}" Type="${type}/${sheets[n - 1] ? "worksheet" : "chartsheet"}" Target="worksheets/sheet${n}.xml"/>`)}</Relationships>`,
  };
  for (const [n, rows] of sheets.entries())
    if (rows)
      files[`xl/worksheets/sheet${n + 1}.xml`] =
        `<worksheet><sheetData>${rows.map(row).join("")}</sheetData></worksheet>`;
  return zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));
}

const CLEAN = 'prompt,seed,cfg\n"лиса, red",1234567,7.1\nowl,18446744073709551615,\n';
const ROWS = [
  { positive_prompt: "лиса, red", seed: "1234567", cfg: "7.1" },
  { positive_prompt: "owl", seed: "18446744073709551615" },
];

test.each([
  ["clean.csv", CLEAN],
  ["chat.csv", `\`\`\`csv\n${CLEAN.replace("7.1", "７.１")}\`\`\``],
  ["mac.CSV", CLEAN.replaceAll("\n", "\r")],
  [
    "unicode.tsv",
    Buffer.from("\uFEFFprompt\tseed\tcfg\r\nлиса, red\t1 234 567\t7,1\r\nowl\t'18446744073709551615", "utf16le"),
  ],
  [
    "excel.csv",
    "\uFEFFsep=;\r\nMy cards, v2;;;\r\n;;;\r\n Prompt ;SEED;Cfg;\r\nлиса, red;1.234.567;7,1;\r\n;;;\r\nowl ;18446744073709551615;;\r\n",
  ],
  ["rows.jsonl", `${JSON.stringify(ROWS[0])}\r\n\r\n${JSON.stringify({ ...ROWS[1], cfg: null })}`],
  [
    "book.xlsx",
    workbook(
      undefined,
      [["Read me"], [{ xml: ' t="e"><v>#REF!</v>' }]],
      [
        ["Cards"],
        ["Prompt", "Seed", "CFG"],
        ["лиса, red", { number: "1234567" }, { number: "7.0999999999999996" }],
        ["owl", "18446744073709551615"],
      ],
    ),
  ],
])("%s gives the rows of the clean table", async (name, content) => {
  expect(await (await reader()).read(name, content)).toEqual(ROWS);
});

test.each([
  ["a.csv", "prompt;cfg\na;1,234", /line 2: "1,234" under "cfg" could be thousands/],
  ["a.csv", "prompt;seed\na;1.000", /could be thousands/],
  ["a.csv", "prompt,seed\na,1.23457E+15", /lost digits/],
  ["a.csv", "prompt,seed\na, b,1", /line 2: "1" is under no heading/],
  ["a.csv", 'prompt,seed\n"a,1\nb,2', /line 2: a quote is not closed/],
  ["a.csv", "prompt,Positive Prompt\na,b", /two columns/],
  ["a.csv", "a fox,1\nan owl,2", /no header/],
  ["a.csv", Buffer.from("prompt\ncafé\n", "latin1"), /not valid UTF-8/],
  ["a.txt", Buffer.from("café\n", "latin1"), /not valid UTF-8/],
  ["a.csv", "name,seed\na,1\nTotal,1", /line 3, seems to be a row of totals/],
  ["a.csv", "prompt;seed\n#ЗНАЧ!;1", /line 2: a formula has no result/],
  ["a.jsonl", '{"seed":1}\n[2]', /line 2/],
  ["a.xlsx", "no workbook", /cannot be read as XLSX/],
  ["a.xls", "old", /Save it as CSV/],
])("%s holding %j is refused with the cause", async (name, content, cause) => {
  await expect((await reader()).read(name, content)).rejects.toThrow(cause);
});

test.each([
  ["has failed", ' s="1" t="e"><f>VLOOKUP(B2,X,2)</f><v>#N/A</v>'],
  ["was never calculated", '><f>"a "&amp;B2</f><v></v>'],
])("a workbook's formula that %s is refused, not taken for an empty cell", async (_, xml) => {
  const book = workbook([
    ["prompt", "seed"],
    [{ xml }, "1"],
  ]);
  await expect((await reader()).read("a.xlsx", book)).rejects.toThrow(/line 2: a formula has no result/);
});

test("a workbook's line breaks are those of a clean table", async () => {
  const book = workbook([["prompt"], ["a fox_x000D_\r\nin snow"]]);
  expect(await (await reader()).read("a.xlsx", book)).toEqual([{ positive_prompt: "a fox\nin snow" }]);
});

test("commas stay in a list of prompts, and a picture is looked for beside its table", async () => {
  const { read, put } = await reader();
  const prompts = [{ positive_prompt: "a fox, red; wet" }, { positive_prompt: "an owl" }];
  expect(await read("a.txt", "a fox, red; wet\r\n\r\nan owl")).toEqual(prompts);
  expect(await read("a.csv", 'prompt\na fox, red; wet\n"an owl"')).toEqual(prompts);
  const image = put("job/in/a.png", solid([0, 0, 0]));
  expect(await read("job/a.csv", "image\nin\\a.png")).toEqual([{ image }]);
});

test("any text comes back as it was written, also across the pieces of a large file", async () => {
  const { read } = await reader();
  const text = fc.string({ unit: fc.constantFrom(...'aя🦊 ,;"\t\n|'), minLength: 1 }).map((inner) => `x${inner}x`);
  const saving = fc.record({ delimiter: fc.constantFrom(",", ";", "\t"), newline: fc.constantFrom("\n", "\r\n") });
  const property = fc.asyncProperty(fc.array(text, { minLength: 1 }), saving, async (texts, options) => {
    const rows = Array.from({ length: 6000 }, (_, n) => ({ positive_prompt: texts[n % texts.length], seed: `${n}` }));
    expect(await read("a.csv", Papa.unparse(rows, options))).toEqual(rows);
  });
  await fc.assert(property, { seed: 3, numRuns: 12 });
});
