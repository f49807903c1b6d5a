// What the engine writes, opened by the real editor: it must load, and export the prompt that we compile.
import { expect, test } from "bun:test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringifyJson } from "../../../src/base/json.ts";
import { freshText, savedJson } from "../../../src/features/editing/save-text.ts";
import { frontendPlugin } from "../../../src/mock/frontend.ts";
import { parseWorkflow } from "../../../src/workflow/read.ts";
import { command, mockComfy } from "../../support/easel.ts";
import { frontendFolder, hasEditor } from "../../support/editor.ts";
import { describeIf, describeShared, SHARED } from "../../support/needs.ts";
import { scratch } from "../../support/scratch.ts";
import { corpus, objectInfoOf } from "./corpus.ts";
import { promptOf } from "./fixtures.ts";
import { randomEdits } from "./random-edits.ts";

const [VERSION, EDITS] = ["1.62.3", 6];

const tool = async (name, ...args) => {
  const options = { program: [Bun.which("node"), join(SHARED, "tools", name)], cwd: join(import.meta.dir, "../../..") };
  return (await command(args, process.env, options)).stdout;
};

describeShared("edited workflows", () => {
  describeIf(hasEditor(VERSION) && Bun.which("node"), `Node, Chromium and frontend ${VERSION}`)("in the editor", () => {
    test(`over 200 of them export what we compile`, async () => {
      const [edited, ours, theirs] = [scratch(), scratch(), scratch()];
      const chosen = corpus("templates")
        .filter(({ complete }) => complete)
        .filter((_, index) => index % 5 < 3);
      // Editors differ in which input a bypassed node passes on.
      const catalogue = Object.assign(new Map(chosen[0].catalogue), { frontend: VERSION });
      for (const [seed, { name, text }] of chosen.entries()) {
        const file = parseWorkflow(text);
        const { document } = (await Array.fromAsync(randomEdits(file.document, catalogue, seed + 1, EDITS))).at(-1);
        writeFileSync(join(edited, name), freshText(savedJson(document, catalogue, file, "ui")));
        writeFileSync(join(ours, name), stringifyJson(promptOf(document, catalogue)));
      }
      const objectInfo = objectInfoOf("templates");
      const mock = await mockComfy({ objectInfo, plugins: [await frontendPlugin(frontendFolder(VERSION))] });
      await tool("record-exports.mjs", mock.url, theirs, ...chosen.map(({ name }) => join(edited, name)));
      const errors = readdirSync(theirs).flatMap((name) => JSON.parse(readFileSync(join(theirs, name))).error ?? []);
      expect(errors).toEqual([]);
      const score = await tool("score-conversion.mjs", objectInfo, theirs, ours, "--verbose");
      console.log(`Edited workflows: ${score}`);
      // One whose edits took its last output away is not scored.
      expect(score).toMatch(/^2\d\d right, 0 wrong, 0 refused/);
    }, 1_800_000);
  });
});
