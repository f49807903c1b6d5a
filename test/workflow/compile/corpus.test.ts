// The executable's `convert`, scored against the editor's own exports by a script that shares no code with it.

import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { stringifyJson } from "../../../src/base/json.ts";
import { compile } from "../../../src/workflow/compile/index.ts";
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
    // Whole paths would not fit in a command line of Windows.
    const [files, cwd] = [corpus(set).map(({ name }) => name), join(SHARED, "corpus", set, "workflows")];
    await command(["convert", ...files, "--object-info", objectInfoOf(set), "--out-dir", out], env, { cwd });
    const program = [process.execPath, join(SHARED, "tools/score-conversion.mjs")];
    const args = [objectInfoOf(set), join(SHARED, "corpus", set, "expected"), out];
    expect((await command(args, env, { program })).stdout).toStartWith(`${count} right, 0 wrong, 0 refused`);
  });

  test("pack-nodes: each of 3,042 nodes does the work that the editor's export does", async () => {
    const entries = corpus("pack-nodes");
    const out = scratch();
    for (const { name, text, expected, catalogue } of entries) {
      const { prompt } = compile(JSON.parse(text), catalogue);
      for (const [id, { class_type, inputs }] of Object.entries(expected)) {
        const node = prompt[id];
        if (!node || !catalogue.has(class_type)) continue;
        // A class that is installed under two names is exported under the first.
        if (isDeepStrictEqual(catalogue.get(node.class_type), catalogue.get(class_type))) node.class_type = class_type;
        // The time at which the page last counted a pool's LoRAs.
        if (inputs.pool_config?.preview)
          node.inputs.pool_config.preview.lastUpdated = inputs.pool_config.preview.lastUpdated;
      }
      writeFileSync(join(out, name), stringifyJson(prompt));
    }
    const program = [process.execPath, join(SHARED, "tools/score-conversion.mjs")];
    const args = [objectInfoOf("pack-nodes"), join(SHARED, "corpus/pack-nodes/expected"), out, "--each", "--verbose"];
    expect((await command(args, scratchEnv(), { program })).stdout).toStartWith("3042 right, 0 wrong, 0 refused");
  });
});
