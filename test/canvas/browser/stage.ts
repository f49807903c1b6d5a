// The editor, the calls that we make to it, and what it then holds.
import { expect } from "bun:test";
import demo from "../../../src/mock/demos/text-to-image.json";

export const PROMPT = "misty mountain ridges at sunset";

export class Stage {
  /** One workflow tab, with the mock's text-to-image graph and no history. */
  async reset() {
    const { mock, page } = this;
    Object.assign(mock.faults, { http: [], hold: false, stepMs: 0, failNode: undefined });
    mock.submitted.length = 0;
    this.bridge.longestWaitMs = undefined;
    await page.evaluate(async (graph) => {
      window.loadMayEnd?.resolve();
      window.rewrite = undefined;
      document.activeElement.blur();
      const store = app.extensionManager.workflow;
      await app.loadGraphData({ ...graph, id: crypto.randomUUID() }, true, true, null);
      for (const other of [...store.openWorkflows]) if (!store.isActive(other)) await store.closeWorkflow(other);
      await store.renameWorkflow(store.activeWorkflow, "workflows/Mine.json");
      await app.loadGraphData(
        JSON.parse(JSON.stringify(store.activeWorkflow.activeState)),
        true,
        true,
        store.activeWorkflow,
      );
      app.canvas.ds.scale = 0.7;
      [app.canvas.ds.offset[0], app.canvas.ds.offset[1]] = [150, 200];
      app.canvas.draw(true, true);
    }, demo);
  }

  /** The text of a call that has to succeed. */
  async ok(tool, args, options) {
    const { isError, text } = await this.call(tool, args, options);
    expect(isError ? text : "").toBe("");
    return text;
  }

  async refused(tool, args) {
    const { isError, text } = await this.call(tool, args);
    expect(isError ? "" : text).toBe("");
    return text;
  }

  edit(...operations) {
    return this.ok("edit_workflow", { workflow_ref: "canvas:", operations });
  }

  read() {
    return this.ok("get_workflow", { workflow_ref: "canvas:" });
  }

  /** Starts a call, and returns once the page has its request for a change, or the call has ended. */
  async begin(tool, args) {
    await this.page.evaluate(() => {
      window.asked = new Promise((resolve) => {
        const isChange = ({ detail }) => !["read", "list"].includes(detail.method);
        app.api.addEventListener("comfy_easel.request", (event) => isChange(event) && resolve());
      });
    });
    const reply = this.call(tool, args);
    await Promise.race([reply, this.page.evaluate(() => window.asked)]);
    await this.frame();
    return { reply };
  }

  frame() {
    return this.page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  }

  /** Saves the usual graph under each name, and opens them in turn. */
  async openSaved(...names) {
    for (const name of names) {
      const graph = { ...demo, id: crypto.randomUUID(), extra: { ds: { scale: 0.7, offset: [150, 200] } } };
      this.mock.userData.write(`workflows/${name}.json`, JSON.stringify(graph));
      await this.canvas("switch", { name });
    }
  }

  graph() {
    return this.page.evaluate(() => JSON.parse(JSON.stringify(app.rootGraph.serialize())));
  }

  canvas(action, args) {
    return this.ok("canvas", { action, ...args });
  }

  value(id, name, page = this.page) {
    return page.evaluate(
      ([id, name]) => app.rootGraph.getNodeById(id).widgets.find((widget) => widget.name === name).value,
      [id, name],
    );
  }

  /** As the user would, short of the mouse. */
  setValue(id, name, value) {
    return this.page.evaluate(
      ([id, name, value]) => {
        app.rootGraph.getNodeById(id).widgets.find((widget) => widget.name === name).value = value;
      },
      [id, name, value],
    );
  }

  types() {
    return this.page.evaluate(() => app.rootGraph.nodes.map((node) => node.type).sort());
  }

  prompt() {
    return this.page.evaluate(async () => JSON.parse(JSON.stringify((await app.graphToPrompt()).output)));
  }

  view() {
    return this.page.evaluate(() => ({
      scale: app.canvas.ds.scale,
      offset: [...app.canvas.ds.offset],
      selected: [...app.canvas.selectedItems].map((item) => String(item.id)),
    }));
  }

  workflows() {
    return this.page.evaluate(() =>
      app.extensionManager.workflow.openWorkflows.map(({ filename, isModified }) => filename + (isModified ? "*" : "")),
    );
  }

  async textBox(text) {
    const box = await this.page.waitForFunction(
      (text) => [...document.querySelectorAll("textarea")].find((box) => box.value === text && box.checkVisibility()),
      text,
    );
    return box.asElement();
  }

  /** Presses Ctrl+Z, and waits for the editor to finish what it starts a frame later. */
  async undo() {
    const steps = () => app.extensionManager.workflow.activeWorkflow.changeTracker.redoQueue.length;
    const before = await this.page.evaluate(steps);
    await this.page.keyboard.press("Control+z");
    await this.page.waitForFunction((before) => {
      const tracker = app.extensionManager.workflow.activeWorkflow.changeTracker;
      return tracker.redoQueue.length > before && !tracker._restoringState;
    }, before);
  }

  /** Holds the page's next reply until `meanwhile` is done: the moment between our reading and our writing. */
  afterNextReply(meanwhile) {
    const handler = async (route) => {
      await meanwhile();
      await route.continue();
    };
    return this.page.route("**/comfy_easel/reply/*", handler, { times: 1 });
  }

  /** Lets the page read, then keeps its reply to the change that follows from ever arriving. */
  async loseReplyToChange() {
    let replies = 0;
    const handler = (route) => {
      if (++replies === 1) return route.continue();
      this.bridge.longestWaitMs = 0;
      return route.fulfill({ json: {} });
    };
    await this.page.route("**/comfy_easel/reply/*", handler, { times: 2 });
  }
}
