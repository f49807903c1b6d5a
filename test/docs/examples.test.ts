// Every command and example of the manual is found in its page and run. A page's examples share one studio, in order.
import { expect, test } from "bun:test";
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { loadSettings } from "../../src/base/settings.ts";
import { loadTools } from "../../src/tools/registry.ts";
import { describeSlow } from "../support/needs.ts";
import { ELSEWHERE } from "./elsewhere.ts";
import { PAGES, ROOT } from "./pages.ts";
import { runLine } from "./shell.ts";
import { openStudio } from "./studio.ts";

const tools = await loadTools();

/** The tool that a comment names, or else one that takes these arguments, by preference one that the page mentions. */
function toolOf(text, args, page) {
  const fitting = tools.filter(({ input }) => Object.keys(args).every((name) => name in input));
  const mentioned = fitting.find(({ name }) => page.text.includes(`comfyui_${name}`));
  return /^\/\/ comfyui_(\w+)/.exec(text)?.[1] ?? (mentioned ?? fitting[0])?.name ?? "no tool takes these arguments";
}

async function callTool(studio, tool, args) {
  const { isError, text, data } = await studio.call(tool, args);
  if (isError || data?.problems?.length) throw new Error(text);
}

const INPAINT = { workflow_ref: "auto:inpaint", overrides: { image: "room.jpg" } };

/** JSON within a sentence is a part of a run's arguments. The first row that matches says which part. */
const PARTS = [
  [/^\{"(file|box|ellipse|polygon)"/, (mask) => ({ ...INPAINT, overrides: { ...INPAINT.overrides, mask } })],
  [/\[true, false\]/, (sweep) => ({ sweep })],
  [/\{\{file\}\}/, (overrides) => ({ workflow_ref: "upscale.json", each: "photos", overrides })],
  [/\{\{/, (overrides) => ({ each: "cards.csv", overrides })],
  [/^\{"image"/, (overrides) => ({ workflow_ref: "upscale.json", overrides })],
  [/^/, (overrides) => ({ overrides })],
];

const RUNNERS = {
  async command(text, studio) {
    // The doctor counts it as a fault if no client is connected.
    if (text.endsWith(" doctor")) await runLine("comfy-easel configure-clients --yes", studio);
    const before = studio.mock.submitted.length;
    await runLine(text, studio);
    if (!/comfy-easel run /.test(text)) return;
    const sent = studio.mock.submitted.slice(before);
    expect(sent.length > 0, "whether ComfyUI got a job").toBe(!text.includes("--dry-run"));
    const [, prompt] = /prompt="([^"{]+)"/.exec(text) ?? [];
    if (prompt && sent[0]) expect(Bun.inspect(sent[0].prompt, { depth: 5 })).toContain(prompt);
  },
  call(text, studio, page) {
    const errors = [];
    const args = parse(text, errors);
    expect(errors, "faults in the JSON").toEqual([]);
    return callTool(studio, toolOf(text, args, page), args);
  },
  values(text, studio) {
    const [, argumentsOf] = PARTS.find(([pattern]) => pattern.test(text));
    const args = { workflow_ref: "portrait.json", dry_run: true, ...argumentsOf(JSON.parse(text)) };
    return callTool(studio, "workflow_run", args);
  },
  // The studio's cards.csv is this table, and other examples run it.
  csv: async (text, studio) => expect(await Bun.file(join(studio.workspace, "cards.csv")).text()).toBe(text),
  yaml: (manifest, studio) => callTool(studio, "apply_manifest", { manifest, dry_run: true }),
  async ini(text, studio) {
    appendFileSync(
      join(studio.env.COMFYUI_CONFIG_DIR, "settings.env"),
      `\n${text.replaceAll("…", "a-made-up-secret")}`,
    );
    expect(loadSettings(studio.env).problems).toEqual([]);
    await runLine("comfy-easel call status", studio);
  },
};

const isRunHere = ({ text }) => !ELSEWHERE.some(({ example }) => example.test(text));

describeSlow("the examples of", () => {
  for (const page of PAGES.filter(({ examples }) => examples.some(isRunHere))) {
    test(page.name, async () => {
      const studio = await openStudio();
      const faults = [];
      const distinct = new Map(page.examples.filter(isRunHere).map(({ text, kind }) => [text, kind]));
      for (const [text, kind] of distinct) {
        try {
          if (!RUNNERS[kind]) throw new Error(`Nothing runs ${kind}. Add it to RUNNERS, or a row to elsewhere.ts.`);
          await RUNNERS[kind](studio.localised(text), studio, page);
        } catch (error) {
          faults.push(`${text}\n  ${error.message}`);
        }
      }
      expect(faults.join("\n\n")).toBe("");
    });
  }
});

test("each row of elsewhere.ts matches an example, and names a file that exists or a reason", () => {
  const texts = PAGES.flatMap(({ examples }) => examples.map(({ text }) => text));
  const isSound = ({ example, by, because }) =>
    texts.some((text) => example.test(text)) && (by ? existsSync(join(ROOT, by)) : because);
  expect(ELSEWHERE.filter((row) => !isSound(row))).toEqual([]);
});
