// The replies that need ComfyUI's real editor in Chromium.
import { afterAll, beforeAll, beforeEach } from "bun:test";
import { Stage } from "../canvas/browser/stage.ts";
import { easel } from "../support/easel.ts";
import { FRONTENDS, hasEditor, openEditor, TOKEN } from "../support/editor.ts";
import { describeIf } from "../support/needs.ts";
import { snapshots } from "../support/replies.ts";

const VERSION = FRONTENDS.at(-1);
const OPEN = { workflow_ref: "canvas:" };

describeIf(hasEditor(VERSION), `Chromium and frontend ${VERSION}`)("in the editor", () => {
  const stage = new Stage();
  beforeAll(async () => Object.assign(stage, await openEditor(VERSION)), 180_000);
  afterAll(() => stage.close?.());
  beforeEach(async () => {
    stage.call = (await easel(stage.mock.url, { COMFYUI_BRIDGE_TOKEN: TOKEN })).call;
    await stage.reset();
  });

  const act = (action, more) => stage.call("canvas", { action, ...more });
  const edit = (operation) => stage.call("edit_workflow", { ...OPEN, operations: [operation] });
  const setSteps = () => edit({ op: "set", node: "3", values: { steps: 9 } });

  snapshots({
    tabs: () => act("tabs"),
    "open, with a tab there": () => act("open"),
    "select, and read": async () => [
      await act("select", { nodes: ["3"] }),
      await stage.call("get_workflow", { ...OPEN, query: "cfg" }),
    ],
    screenshot: () => act("screenshot"),
    "edit, undo and redo": async () => [await setSteps(), await edit({ op: "undo" }), await act("redo")],
    "load, close and switch": async () => [
      await act("load", { workflow_ref: "template:default/default", new_tab: true }),
      await act("close"),
      await act("switch", { name: "text-to-image" }),
      await act("switch", { name: "absent" }),
    ],
    navigate: async () => {
      await edit({ op: "pack", nodes: ["3", "8"], title: "Draw" });
      return [await act("navigate", { nodes: ["Draw"] }), await act("navigate")];
    },
    "unsaved work, and save": async () => {
      await setSteps();
      return [await act("close"), await act("reload"), await act("save", { name: "Kept" })];
    },
    run: () => stage.call("workflow_run", { ...OPEN, overrides: { seed: 7, steps: 1, width: 64, height: 64 } }),
    "the browser's log": async () => {
      await stage.page.evaluate(() => console.warn("a pack is out of date"));
      return stage.call("logs", { source: "browser", query: "out of date" });
    },
  });
});
