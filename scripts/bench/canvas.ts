// Reading and editing a canvas of 150 nodes in the real editor, over stdio. It needs what the browser tests need.
import { join } from "node:path";
import { ROOT } from "../build.ts";
import { chains } from "./support/install.ts";
import { head, median, row, timed } from "./support/measure.ts";
import { overStdio } from "./support/session.ts";
import { freshHome } from "./support/stage.ts";

// Not a literal, since test code carries no types.
const { FRONTENDS, TOKEN, hasEditor, openEditor } = await import(join(ROOT, "test/support/editor.ts"));

const ROUNDS = 7;

/** Runs in the page: the editor's own undo and redo of the last edit, up to where it next takes a message. */
const OWN_LOAD = `(async () => {
  const tracker = app.extensionManager.workflow.activeWorkflow.changeTracker;
  await tracker.undo();
  await new Promise((resolve) => setTimeout(resolve, 2000));
  const start = performance.now();
  await tracker.redo();
  await fetch("api/features");
  return performance.now() - start;
})()`;
const IDLE = "new Promise((resolve) => setTimeout(() => requestIdleCallback(resolve, { timeout: 3000 }), 1000))";

async function measure(version: string, vue: boolean): Promise<number[]> {
  const editor = await openEditor(version, { vue });
  const session = await overStdio(freshHome({ COMFYUI_SERVER_URL: editor.mock.url, COMFYUI_BRIDGE_TOKEN: TOKEN }));
  async function time(tool: string, args: object): Promise<number> {
    await editor.page.evaluate(IDLE);
    return timed(async () => {
      const { isError, text } = await session.call(`comfyui_${tool}`, args);
      if (isError) throw new Error(text);
    });
  }
  const edit = (operation: object): Promise<number> =>
    time("edit_workflow", { workflow_ref: "canvas:", operations: [operation] });
  try {
    editor.mock.userData.write("workflows/large.json", JSON.stringify(chains(150)));
    await time("canvas", { action: "load", workflow_ref: "server:large" });
    const rounds: number[][] = [];
    while (rounds.length < ROUNDS) {
      rounds.push([
        await time("get_workflow", { workflow_ref: "canvas:" }),
        await edit({ op: "set", node: "4", values: { steps: rounds.length + 2 } }),
        await edit({ op: "add", node_class: "ImageInvert" }),
        await edit({ op: "undo" }),
        await editor.page.evaluate(OWN_LOAD),
      ]);
    }
    return [
      ...[0, 1, 2, 3, 4].map((column) => median(rounds.map((round) => round[column] ?? 0))),
      await time("canvas", { action: "screenshot" }),
      await time("ask_user", { question: "Ready?", timeout: 0 }),
    ];
  } finally {
    await Promise.all([editor.close(), session.close()]);
  }
}

head("Frontend, ms", "Read", "Set a value", "Add a node", "Undo it", "The editor's own load", "Screenshot", "Ask");
for (const version of FRONTENDS) {
  for (const vue of [false, true]) {
    const name = `${version}, ${vue ? "Vue" : "classic"} nodes`;
    if (!new RegExp(process.env.EASEL_ONLY ?? "").test(name)) continue;
    row(name, ...(hasEditor(version) ? await measure(version, vue) : ["needs Chromium and that frontend"]));
  }
}
process.exit();
