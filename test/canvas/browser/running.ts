import { expect, test } from "bun:test";
import { until } from "../../support/until.ts";

export function running(stage) {
  const small = { width: 64, height: 64 };
  const run = (overrides, more) => ({ workflow_ref: "canvas:", overrides: { ...small, ...overrides }, ...more });

  test("a run goes through the page, which shows it, and we get its progress and results", async () => {
    await stage.setValue(6, "text", "not saved anywhere");
    const progress = [];
    stage.mock.faults.hold = true;
    const onprogress = ({ message }) => {
      progress.push(message);
      if (message.includes("step")) stage.mock.faults.hold = false;
    };
    const reply = await stage.call("workflow_run", run({ seed: "18446744073709551615" }), { onprogress });
    expect(reply.images).toHaveLength(1);
    expect(progress.join()).toMatch(/step \d+\/20/);

    const [{ prompt, prompt_id, client_id, extra_data }, second] = stage.mock.submitted;
    expect(second).toBeUndefined();
    expect(reply.text).toContain(prompt_id);
    expect(client_id).toBe(await stage.page.evaluate(() => app.api.clientId));
    expect(prompt[6].inputs.text).toBe("not saved anywhere");
    expect(prompt[5].inputs).toMatchObject(small);
    expect(prompt[3].inputs.seed).toBe(18446744073709551615n);
    expect(extra_data.extra_pnginfo.workflow.nodes.find(({ id }) => id === 5).widgets_values).toEqual([64, 64, 1]);
    expect(await stage.value(5, "width")).toBe(512);
    await stage.page.waitForFunction(() => app.nodeOutputs[9]?.images.length === 1);
  });

  test("a batch runs the canvas as it was at the call, and leaves it alone", async () => {
    await stage.setValue(7, "text", "not saved anywhere");
    const before = await stage.prompt();
    const rows = [{ positive_prompt: "a fox" }, { positive_prompt: "an owl" }];
    await stage.ok("workflow_run", run({ steps: 1 }, { rows }));
    const sent = stage.mock.submitted.map(({ prompt }) => [prompt[6].inputs.text, prompt[7].inputs.text]);
    expect(sent).toEqual(rows.map((row) => [row.positive_prompt, "not saved anywhere"]));
    expect(await stage.prompt()).toEqual(before);
  });

  test("an output that ComfyUI skips makes the run incomplete", async () => {
    await stage.page.evaluate(() => {
      const [load, show] = ["LoadImage", "PreviewImage"].map((type) => LiteGraph.createNode(type));
      for (const node of [load, show]) app.graph.add(node);
      load.widgets[0].value = "sub/absent.png";
      load.connect(0, show, 0);
    });
    expect((await stage.call("workflow_run", run({ steps: 1 }))).text).toStartWith("It ran, but ComfyUI skipped");
  });

  test("the seed on the canvas runs and is then stepped, as by the Run button; an override leaves it alone", async () => {
    const sent = () => stage.mock.submitted.splice(0).map(({ prompt }) => Number(prompt[3].inputs.seed));
    await stage.edit({ op: "set", node: "3", values: { seed: 1234, control_after_generate: "randomize" } });
    for (const seed of [77, 1234]) {
      await stage.ok("workflow_run", run({ seed }));
      expect([sent(), await stage.value(3, "seed")]).toEqual([[seed], 1234]);
    }
    expect(await stage.ok("workflow_run", run({ steps: 2 }))).toContain("3.seed=1234");
    const next = await stage.value(3, "seed");
    expect([sent(), next === 1234]).toEqual([[1234], false]);
    await stage.ok("workflow_run", run({}, { sweep: { steps: [1, 2] } }));
    expect(sent()).toEqual([next, next]);
    // Our own runs' steps do not pass for the person's work.
    await stage.edit({ op: "set", node: "3", values: { seed: 5 } });
  });

  test("where the editor steps a seed before the run, the reply, the record and the picture have the one that ran", async () => {
    const setMode = (mode) =>
      stage.page.evaluate((mode) => app.extensionManager.setting.set("Comfy.WidgetControlMode", mode), mode);
    await stage.edit({ op: "set", node: "3", values: { seed: 7, control_after_generate: "increment" } });
    await setMode("before");
    try {
      await stage.ok("workflow_run", run({ steps: 1 }));
      expect(await stage.ok("workflow_run", run({ steps: 1 }))).toContain("3.seed=8");
    } finally {
      await setMode("after");
    }
    const [, { prompt, extra_data }] = stage.mock.submitted;
    const embedded = extra_data.extra_pnginfo.workflow.nodes.find(({ id }) => id === 3).widgets_values;
    expect([prompt[3].inputs.seed, embedded[0], embedded[2], await stage.value(3, "seed")]).toEqual([8, 8, 1, 8]);
    expect(await stage.ok("workflow_run", { workflow_ref: "run:last", dry_run: true })).toContain("3.seed=8");
  });

  test("a pack's script has its say, but not over an override, and may add no node", async () => {
    await stage.edit({ op: "add", node_class: "Stubborn" });
    await stage.page.evaluate(() => {
      window.rewrite = (prompt) => Object.assign(prompt[3].inputs, { seed: 1, steps: 2, cfg: 3 });
    });
    await stage.ok("workflow_run", run({ seed: 42, steps: 4 }));
    const { prompt } = stage.mock.submitted[0];
    expect(prompt[3].inputs).toMatchObject({ seed: 42, steps: 4, cfg: 3 });
    expect(Object.values(prompt).find((node) => node.class_type === "Stubborn").inputs.made).toBe("made in the page");

    await stage.page.evaluate(() => {
      window.rewrite = (prompt) => Object.assign(prompt, { 99: { class_type: "OpenAIDalle3", inputs: {} } });
    });
    expect(await stage.refused("workflow_run", run())).toContain("node 99");
    expect(stage.mock.submitted).toHaveLength(1);
    await stage.page.keyboard.press("Escape");
  });

  test("a node that only the editor knows does not stop a run", async () => {
    await stage.page.evaluate(() => void app.rootGraph.add(LiteGraph.createNode("Sticker")));
    await stage.ok("workflow_run", run());
    const { nodes } = stage.mock.submitted[0].extra_data.extra_pnginfo.workflow;
    expect(nodes.find(({ type }) => type === "Sticker").mode).toBe(0);
  });

  test("a failure is reported by the run, and by a later reading", async () => {
    await stage.canvas("save", { name: "Renamed" });
    stage.mock.faults.failNode = { node: "8", message: "out of memory" };
    expect(await stage.refused("workflow_run", run({ seed: 5 }))).toContain("out of memory");
    await until(
      async () => (await stage.ok("get_workflow", { workflow_ref: "canvas:" })).includes("out of memory"),
      10_000,
    );
  });

  test("a run that timed out and is sent again is one job", async () => {
    await stage.loseReplyToChange();
    expect(await stage.refused("workflow_run", run())).toContain("did not answer in time");
    stage.bridge.longestWaitMs = undefined;
    const reply = await stage.refused("workflow_run", run());
    expect(stage.mock.submitted).toHaveLength(1);
    expect(reply).toContain(stage.mock.submitted[0].prompt_id);
  });

  test("a graph that the user changes after it was checked is not queued", async () => {
    await stage.afterNextReply(() => stage.setValue(5, "batch_size", 64));
    expect(await stage.refused("workflow_run", run())).toContain("changed the graph");
    expect(stage.mock.submitted).toEqual([]);
  });

  test("a paid run waits for the person's word on the canvas, each time", async () => {
    expect(await stage.canvas("load", { workflow_ref: "template:default/api_dall_e_3" })).toMatch(/Cost.*\$0\.\d/);
    const bar = stage.page.locator("#comfy-easel-questions");
    const args = { workflow_ref: "canvas:" };
    const approved = stage.call("workflow_run", args);
    expect(await bar.locator("p").textContent()).toContain("$");
    await bar.getByText("Go ahead").evaluate((button) => button.click());
    expect(await bar.locator("form").count()).toBe(1);
    expect(stage.mock.submitted).toEqual([]);
    await bar.getByText("Go ahead").click();
    await approved;
    expect(stage.mock.submitted).toHaveLength(1);

    const declined = stage.refused("workflow_run", args);
    await bar.getByText("No", { exact: true }).click();
    expect(await declined).toContain("declined");
    expect(stage.mock.submitted).toHaveLength(1);
    // The first run had no account, so the editor's sign-in dialog was open during the second question.
    await stage.page.keyboard.press("Escape");
    await stage.page.getByTestId("dialog-overlay").waitFor({ state: "hidden" });
  });
}
