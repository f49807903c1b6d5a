// Someone at the editor, with a real keyboard and mouse.
import { until } from "../../support/until.ts";

/** Longer than the editor puts off storing its drafts. A timer in the page cannot fire before the editor's own. */
const DRAFT_MS = 1000;

export class Person {
  constructor(stage) {
    this.stage = stage;
    this.page = stage.page;
    this.keyboard = stage.page.keyboard;
    this.mouse = stage.page.mouse;
  }

  /** Where a classic node draws its title, one of its widgets, or the button that enters it. */
  pointOf(id, part) {
    return this.page.evaluate(
      ([id, part]) => {
        app.canvas.draw(true, true);
        const { pos, size, widgets } = app.canvas.graph.getNodeById(id);
        const inside = { title: [size[0] / 2, -15], enter: [size[0] - 14, -15] }[part];
        const [x, y] = inside ?? [size[0] / 2, widgets.find(({ name }) => name === part).y + 10];
        const [left, top] = app.canvas.ds.convertOffsetToCanvas([pos[0] + x, pos[1] + y]);
        const frame = app.canvas.canvas.getBoundingClientRect();
        return [frame.x + left, frame.y + top];
      },
      [id, part],
    );
  }

  node(id) {
    return this.page.locator(`[data-node-id="${id}"]`);
  }

  async titlePoint(id) {
    if (!this.stage.vue) return this.pointOf(id, "title");
    const { x, y, height } = await this.node(id).getByTestId("node-title").boundingBox();
    return [x + 20, y + height / 2];
  }

  clickBackground() {
    return this.mouse.click(130, 700);
  }

  /** Puts the caret at the end of a node's prompt. */
  async clickPrompt(id) {
    const box = await this.page.waitForFunction((id) => {
      app.canvas.draw(true, true);
      const shown =
        document.querySelector(`[data-node-id="${id}"]`) ?? app.canvas.graph.getNodeById(id).widgets[0].element;
      const box = shown.matches("textarea") ? shown : shown.querySelector("textarea");
      return box?.isConnected && box.checkVisibility() && box;
    }, id);
    await box.asElement().click();
    await this.keyboard.press("Control+End");
  }

  async write(id, text) {
    await this.clickPrompt(id);
    await this.keyboard.type(text);
  }

  /** Types until `work` has ended, and a little longer. Gives what was typed, and the result. */
  async typeDuring(work) {
    let typed = "";
    let isDone = false;
    const result = work.finally(() => {
      isDone = true;
    });
    for (let after = 0; after < 3; after += Number(isDone)) {
      const key = "brisk"[typed.length % 5];
      typed += key;
      await this.keyboard.type(key, { delay: 60 });
    }
    return [typed, await result];
  }

  /** Each leaves an entry open on the sampler, and gives how to finish it. */
  async beginNumber(digits) {
    if (this.stage.vue) await this.node(3).getByRole("spinbutton").nth(1).click({ force: true });
    else await this.mouse.click(...(await this.pointOf(3, "steps")));
    return this.#fillBox(digits);
  }

  async beginTitle(title) {
    // On a busy machine, the two clicks can come too far apart to count as one double click.
    await until(async () => {
      await this.mouse.dblclick(...(await this.titlePoint(3)));
      // Playwright sends Firefox two single clicks, which only classic nodes count up themselves.
      if (this.stage.vue && this.stage.browser === "firefox")
        await this.node(3).getByTestId("node-title").locator("span").first().dispatchEvent("dblclick");
      await this.stage.frame();
      return this.page.evaluate(() => document.activeElement.matches("input"));
    });
    return this.#fillBox(title);
  }

  async beginChoice(choice) {
    if (this.stage.vue) await this.node(3).getByRole("combobox", { name: "scheduler" }).click();
    else await this.mouse.click(...(await this.pointOf(3, "scheduler")));
    const option = this.page.locator(".litemenu-entry, [role=option]").filter({ hasText: choice }).first();
    await option.waitFor();
    return () => option.click();
  }

  async #fillBox(text) {
    await this.page.waitForFunction(() => document.activeElement.matches("input"));
    await this.keyboard.press("Control+a");
    await this.keyboard.type(text);
    return () => this.keyboard.press("Enter");
  }

  async drag(id, [right, down]) {
    const [x, y] = await this.titlePoint(id);
    await this.mouse.move(x, y);
    await this.mouse.down();
    await this.mouse.move(x + right, y + down, { steps: 4 });
    await this.mouse.up();
  }

  async enter(id) {
    if (this.stage.vue) await this.node(id).getByTestId("subgraph-enter-button").click();
    else await this.mouse.click(...(await this.pointOf(id, "enter")));
    await this.page.waitForFunction(() => app.canvas.graph !== app.rootGraph);
  }

  async switchTo(name) {
    await this.page.locator(".workflow-tab").getByText(name, { exact: true }).click();
    await this.page.waitForFunction((name) => {
      const { filename, changeTracker } = app.extensionManager.workflow.activeWorkflow;
      return filename === name && !(changeTracker.isLoadingGraph ?? changeTracker.constructor.isLoadingGraph);
    }, name);
    await this.stage.frame();
  }

  async reload() {
    await this.clickBackground();
    await this.page.evaluate((ms) => new Promise((resolve) => setTimeout(resolve, ms)), DRAFT_MS);
    await this.page.reload();
    await until(async () => (await this.stage.tabs()).includes(this.stage.name));
  }
}
