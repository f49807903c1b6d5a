// Each pack in ComfyUI's own editor and validator. It puts empty files in the server's model folders for a while.
import { expect, test } from "bun:test";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { catalogueOf } from "../../src/workflow/catalogue.ts";
import { compile } from "../../src/workflow/compile/index.ts";
import { openRealEditor } from "../support/editor.ts";
import { describeIf, REAL_URL } from "../support/needs.ts";
import { later } from "../support/scratch.ts";
import { documentOf, PACKS } from "./packs.ts";

const ROOT = process.env.COMFYUI_TEST_ROOT;
const NEEDS = "Chromium, and a spare ComfyUI without models in COMFYUI_TEST_URL and COMFYUI_TEST_ROOT";

function standIn({ folder, url }) {
  const path = join(ROOT, "models", folder, basename(url));
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, "");
  later(() => rmSync(path));
}

async function exportInPage(text) {
  await window.app.loadGraphData(JSON.parse(text));
  return JSON.stringify((await window.app.graphToPrompt()).output);
}

describeIf(ROOT && REAL_URL && Bun.which("chromium"), NEEDS, { optionalInCi: true })("packs on a real ComfyUI", () => {
  test("the editor exports what we compile, and the server accepts it", async () => {
    for (const { manifest } of PACKS) manifest.models.forEach(standIn);
    const catalogue = catalogueOf(await (await fetch(`${REAL_URL}/object_info`)).json());
    const page = await openRealEditor(REAL_URL);
    const wiring = (prompt) => Object.entries(prompt).map(([id, { class_type, inputs }]) => [id, class_type, inputs]);
    for (const { name, workflow } of PACKS) {
      const { prompt } = compile(documentOf(name), catalogue);
      expect([name, wiring(JSON.parse(await page.evaluate(exportInPage, workflow)))]).toEqual([name, wiring(prompt)]);
      const reply = await fetch(`${REAL_URL}/prompt`, { method: "POST", body: JSON.stringify({ prompt }) });
      expect([name, reply.status, (await reply.json()).node_errors]).toEqual([name, 200, {}]);
    }
  }, 400_000);
});
