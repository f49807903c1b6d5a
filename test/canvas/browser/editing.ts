import { expect, test } from "bun:test";
import { PROMPT } from "./stage.ts";

const ADD = { op: "insert", node_class: "ImageInvert", source: "8", target: "9" };
const steps = (value) => ({ op: "set", node: "3", values: { steps: value } });

export function editing(stage) {
  test("a batch of edits is one Ctrl+Z, and keeps the view and the selection", async () => {
    await stage.canvas("select", { nodes: ["Positive prompt"] });
    const [before, view] = [await stage.prompt(), await stage.view()];
    const reply = await stage.edit(ADD, steps(9), { op: "set", node: "7", title: "Avoid" });
    expect(reply).not.toContain("did not keep");
    const after = await stage.prompt();
    expect(after[after[9].inputs.images[0]]).toMatchObject({ class_type: "ImageInvert", inputs: { image: ["8", 0] } });
    expect([after[3].inputs.steps, after[7]._meta.title]).toEqual([9, "Avoid"]);
    expect(await stage.view()).toEqual({ ...view, selected: ["6"] });
    expect(await stage.workflows()).toEqual(["Mine*"]);
    await stage.undo();
    expect(await stage.prompt()).toEqual(before);
    await stage.canvas("redo");
    expect(await stage.prompt()).toEqual(after);
    await stage.edit({ op: "undo" });
    expect(await stage.prompt()).toEqual(before);
  });

  test("values are set without a load, as one step apart from the user's own", async () => {
    await stage.setValue(3, "cfg", 4);
    await stage.page.evaluate(() => void Object.assign(app.rootGraph.getNodeById(3), { sameObject: true }));
    await stage.edit(steps(9), { op: "set", node: "6", values: { text: "a <b>fox</b>" } });
    expect(await stage.page.evaluate(() => app.rootGraph.getNodeById(3).sameObject)).toBe(true);
    expect(await stage.textBox("a <b>fox</b>")).toBeTruthy();
    await stage.undo();
    const { 3: sampler, 6: text } = await stage.prompt();
    expect([sampler.inputs.steps, sampler.inputs.cfg, text.inputs.text]).toEqual([20, 4, PROMPT]);
  });

  test("a widget that resets itself is reported with its real value", async () => {
    await stage.edit({ op: "add", node_class: "Stubborn" });
    const reply = await stage.edit({ op: "set", node: "Stubborn", values: { level: 5 } });
    expect(reply).toMatch(/level is 1, not 5/);
  });

  test("what the user changes between our reading and our writing stays", async () => {
    await stage.afterNextReply(() => stage.setValue(6, "text", "the user's words"));
    await stage.edit(ADD);
    expect(await stage.value(6, "text")).toBe("the user's words");
    expect(await stage.types()).toContain("ImageInvert");

    await stage.afterNextReply(() => stage.setValue(3, "steps", 33));
    const reply = await stage.refused("edit_workflow", { workflow_ref: "canvas:", operations: [steps(9)] });
    expect(reply).toContain("3.steps is 33");
    expect(await stage.value(3, "steps")).toBe(33);
  });

  test("an edit that timed out and is sent again adds one node", async () => {
    const args = { workflow_ref: "canvas:", operations: [{ op: "add", node_class: "ImageInvert" }] };
    await stage.loseReplyToChange();
    expect(await stage.refused("edit_workflow", args)).toContain("did not answer in time");
    stage.bridge.longestWaitMs = undefined;
    expect(await stage.refused("edit_workflow", args)).toContain("went through after all");
    expect((await stage.types()).filter((type) => type === "ImageInvert")).toHaveLength(1);
  });

  test("edits reach inside a subgraph, which stays open", async () => {
    await stage.canvas("load", { workflow_ref: "template:default/landscape_subgraph" });
    expect(await stage.canvas("navigate", { nodes: ["12"] })).toContain("of node 12");
    await stage.edit({ op: "set", node: "12:3", values: { steps: 6 } });
    await stage.edit({ op: "set", node: "12:7", title: "Avoid" });
    const prompt = await stage.prompt();
    expect([prompt["12:3"].inputs.steps, prompt["12:7"]._meta.title]).toEqual([6, "Avoid"]);
    expect(await stage.canvas("select", { nodes: ["Avoid"] })).toContain('Selected: 12:7 "Avoid"');
    expect(await stage.canvas("navigate")).toStartWith("Showing the main graph.");
    expect(await stage.page.evaluate(() => app.canvas.graph === app.rootGraph)).toBe(true);
  });
}
