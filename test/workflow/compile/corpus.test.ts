// The executable's `convert`, scored against the editor's own exports by a script that shares no code with it.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { command, scratchEnv } from "../../support/easel.ts";
import { describeShared, SHARED } from "../../support/needs.ts";
import { scratch } from "../../support/scratch.ts";
import { corpus, objectInfoOf } from "../edit/corpus.ts";

describeShared("converting real workflows", () => {
  test.each([
    ["templates", 422],
    ["community", 147],
    ["derived", 61],
  ])("%s: all %d are right", async (set, count) => {
    const [out, env] = [scratch(), scratchEnv()];
    const files = corpus(set).map(({ path }) => path);
    await command(["convert", ...files, "--object-info", objectInfoOf(set), "--out-dir", out], env);
    const program = [process.execPath, join(SHARED, "tools/score-conversion.mjs")];
    const args = [objectInfoOf(set), join(SHARED, "corpus", set, "expected"), out];
    expect((await command(args, env, { program })).stdout).toStartWith(`${count} right, 0 wrong, 0 refused`);
  });
});
