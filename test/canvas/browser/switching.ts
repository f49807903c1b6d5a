import { expect, test } from "bun:test";
import demo from "../../../src/mock/demos/text-to-image.json";
import { until } from "../../support/until.ts";
import { PROMPT } from "./stage.ts";

const SET = { workflow_ref: "canvas:", operations: [{ op: "set", node: "3", values: { steps: 9 } }] };

export function switching(stage) {
  test("a load can be undone", async () => {
    await stage.setValue(6, "text", "unsaved");
    const before = await stage.prompt();
    expect(await stage.canvas("load", { workflow_ref: "template:default/landscape_subgraph" })).not.toContain(
      "did not keep",
    );
    expect(await stage.types()).toContain("PrimitiveStringMultiline");
    await stage.undo();
    expect(await stage.prompt()).toEqual(before);
  });

  test("an API graph opens with its nodes, and gives the same prompt back", async () => {
    const prompt = await stage.prompt();
    prompt[6].inputs.text = "a {literal|text}";
    stage.mock.userData.write("workflows/api.json", JSON.stringify(prompt));
    await stage.canvas("load", { workflow_ref: "server:api", new_tab: true });
    expect(await stage.prompt()).toEqual(prompt);
    expect(await stage.workflows()).toHaveLength(2);
    await stage.canvas("close");
    expect(await stage.workflows()).toEqual([expect.stringMatching(/^Mine/)]);
  });

  test("a copy whose only change is a property named size is not closed", async () => {
    await stage.canvas("load", { workflow_ref: "template:default/default", new_tab: true });
    await stage.edit({ op: "set", node: "3", properties: { size: 5 } });
    expect(await stage.refused("canvas", { action: "close" })).toContain("unsaved work");
    expect(await stage.workflows()).toHaveLength(2);
  });

  test("read one workflow, the user switches, write: refused, and the other is unchanged", async () => {
    const switchAway = () =>
      stage.page.evaluate((graph) => app.loadGraphData(graph, true, true, null).then(() => {}), {
        ...demo,
        id: crypto.randomUUID(),
      });
    await stage.ok("get_workflow", { workflow_ref: "canvas:" });
    await switchAway();
    for (const _ of [1, 2]) expect(await stage.refused("edit_workflow", SET)).toContain("has switched");
    expect(await stage.value(3, "steps")).toBe(20);

    await stage.canvas("switch", { name: "Mine" });
    await stage.afterNextReply(switchAway);
    expect(await stage.refused("edit_workflow", SET)).toContain("has switched");
    expect(await stage.value(3, "steps")).toBe(20);
  });

  test("a failed call does not count as a look at the workflow that the person has switched to", async () => {
    await stage.openSaved("Second", "First");
    await stage.read();
    await stage.person.switchTo("Second");
    expect(await stage.refused("list_connections", { workflow_ref: "canvas:", node: "99" })).toContain('"Second"');
    expect(await stage.refused("edit_workflow", SET)).toContain('switched to "Second"');
    expect(await stage.value(3, "steps")).toBe(20);
    const listed = await stage.ok("list_connections", { workflow_ref: "canvas:", node: "3" });
    expect(listed).toContain('"Second", no longer "First"');
    expect(await stage.ok("edit_workflow", SET)).toContain('"Second"');
  });

  test("after a reload of the page, a tab's unsaved text is not closed, and a half-typed answer is still there", async () => {
    const answer = stage.page.locator("#comfy-easel-questions input");
    await stage.openSaved("Other", "Typed");
    await stage.person.write(6, ", mine");
    await stage.person.switchTo("Other");
    await stage.ok("ask_user", { question: "Which?", timeout: 0 });
    await answer.click();
    await stage.person.keyboard.type("the wa");
    await stage.person.reload();
    expect(await answer.inputValue()).toBe("the wa");
    await answer.press("Escape");
    expect(await stage.refused("canvas", { action: "close", name: "Typed" })).toContain("unsaved work");
    await stage.person.switchTo("Typed");
    expect(await stage.value(6, "text")).toBe(`${PROMPT}, mine`);
  }, 180_000);

  test("a switch, a new tab and a save under a new name wait for the person's typing, or are refused", async () => {
    stage.mock.userData.write("workflows/Elsewhere.json", JSON.stringify(demo));
    await stage.person.clickPrompt(6);
    const [typed, reply] = await stage.person.typeDuring(
      stage.refused("canvas", { action: "switch", name: "Elsewhere" }),
    );
    expect(reply).toContain('is typing, or has a box or a menu open, in "Mine"');
    let text = PROMPT + typed;
    for (const args of [
      { action: "save", name: "While typing" },
      { action: "load", workflow_ref: "canvas:", new_tab: true },
    ]) {
      await stage.person.clickPrompt(6);
      const waiting = await stage.begin("canvas", args);
      await stage.person.keyboard.type(" on");
      text += " on";
      expect(await stage.value(6, "text")).toBe(text);
      await stage.person.clickBackground();
      await waiting.reply;
    }
  });

  test("text that a load has replaced keeps its tab from being closed", async () => {
    const load = { action: "load", workflow_ref: "template:default/default" };
    await stage.ok("canvas", { ...load, new_tab: true });
    await stage.person.write(6, ", mine");
    await stage.person.clickBackground();
    expect(await stage.refused("canvas", load)).toContain(', mine"');
    await stage.ok("canvas", load);
    expect(await stage.refused("canvas", { action: "close" })).toContain("unsaved work");
    await stage.undo();
    expect(await stage.value(6, "text")).toEndWith(", mine");
  });

  test("a first save, and a copy, keep the open subgraph and the selection", async () => {
    await stage.edit({ op: "pack", nodes: ["3", "8"], title: "Draw" });
    await stage.canvas("select", { nodes: ["KSampler"] });
    const look = async () => [await stage.view(), await stage.page.evaluate(() => app.canvas.subgraph?.name)];
    await stage.frame();
    const before = await look();
    for (const name of ["Inside", "Inside again"]) {
      await stage.canvas("save", { name });
      await stage.frame();
      expect(await look()).toEqual([{ ...before[0], selected: ["3"] }, "Draw"]);
    }
  });

  test("saving under a new name copies, and unsaved work is never closed, hidden or reloaded away", async () => {
    const { userData } = stage.mock;
    const steps = (path) => JSON.parse(userData.text(path)).nodes.find(({ id }) => id === 3).widgets_values[2];
    const original = JSON.stringify(demo, null, 1);
    userData.write("workflows/d/A.json", original);
    await stage.canvas("switch", { name: "A" });
    await stage.ok("edit_workflow", SET);
    await stage.canvas("switch", { name: "Mine" });
    await stage.canvas("switch", { name: "d/A" });
    expect(await stage.canvas("tabs")).toContain('"d/A" (active, unsaved changes)');
    for (const args of [{ action: "close" }, { action: "close", name: "Mine" }, { action: "reload" }])
      expect(await stage.refused("canvas", args)).toContain("unsaved work");

    expect(await stage.refused("canvas", { action: "save" })).toContain("overwrite");
    await stage.canvas("save", { name: "B" });
    expect([userData.text("workflows/d/A.json"), steps("workflows/B.json")]).toEqual([original, 9]);
    expect(await stage.refused("canvas", { action: "save", name: "d/A", overwrite: true })).toContain("exists");
    await stage.setValue(3, "steps", 11);
    await stage.canvas("save", { overwrite: true });
    expect(steps("workflows/B.json")).toBe(11);
    userData.write("workflows/B.json", original);
    expect(await stage.refused("canvas", { action: "save", overwrite: true })).toContain("has changed since");
    await stage.canvas("close");
    expect(await stage.workflows()).not.toContain("B");
  });

  test("one file in two browser tabs is two targets; the last focused is the default", async () => {
    stage.mock.userData.write("workflows/Both.json", JSON.stringify(demo));
    const second = await stage.newTab();
    try {
      for (const tab of [second.name, stage.name]) await stage.canvas("switch", { name: "Both", tab });
      const both = () => Promise.all([stage.page, second.page].map((page) => stage.value(3, "steps", page)));
      const focus = async ({ page, name }) => {
        await page.mouse.click(640, 20, { button: "middle" });
        await until(async () => (await stage.tabs())[0] === name);
      };
      await focus(second);
      expect(await stage.ok("get_workflow", { workflow_ref: "canvas:" })).toContain(`canvas:${second.name}`);
      await stage.ok("edit_workflow", SET);
      expect(await both()).toEqual([20, 9]);

      await focus(stage);
      expect(await stage.refused("edit_workflow", SET)).toContain(`canvas:${second.name}`);
      const operations = [{ op: "set", node: "3", values: { steps: 5 } }];
      await stage.ok("edit_workflow", { workflow_ref: `canvas:${second.name}`, operations });
      expect(await both()).toEqual([20, 5]);
      expect(await stage.canvas("tabs")).toMatch(new RegExp(`tab ${stage.name}[^]*tab ${second.name}`));
    } finally {
      await second.page.context().close();
    }
  }, 180_000);

  test("the tab is found again after ComfyUI restarts", async () => {
    stage.mock.restart();
    await until(async () => (await stage.tabs()).length === 0);
    await until(async () => (await stage.tabs()).length === 1);
    expect(await stage.canvas("tabs")).toContain("Mine");
  });
}
