// From the gallery into ComfyUI's real editor.
import { expect, test } from "bun:test";
import { FRONTENDS, hasEditor, openEditor, TOKEN } from "../support/editor.ts";
import { describeIf } from "../support/needs.ts";
import { later } from "../support/scratch.ts";
import { HOSTS, press, small, stage, tabs } from "./support.ts";

describeIf(hasEditor(FRONTENDS[0]), "Chromium and ComfyUI's frontend")("the gallery's Editor button", () => {
  const newTab = tabs();

  test("loads the run's workflow beside the open one, from either host", async () => {
    const editor = await openEditor(FRONTENDS[0]);
    later(editor.close);
    const set = await stage({ existing: editor.mock, more: { COMFYUI_BRIDGE_TOKEN: TOKEN } });
    const read = () =>
      editor.page.evaluate(() => ({
        open: app.extensionManager.workflow.openWorkflows.length,
        values: app.graph.nodes.flatMap((node) => node.widgets?.map((widget) => widget.value)),
      }));
    for (const [host, show] of Object.entries(HOSTS)) {
      const { open } = await read();
      const { view } = await show(await newTab(), set, small({ positive_prompt: `a heron in a ${host}` }));
      await press(view, "editor");
      await view.getByText("It is open in ComfyUI.").waitFor({ timeout: 90_000 });
      expect(await read()).toEqual({ open: open + 1, values: expect.arrayContaining([`a heron in a ${host}`]) });
    }
  }, 240_000);
});
