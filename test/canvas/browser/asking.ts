import { expect, test } from "bun:test";
import { connect } from "../../support/easel.ts";

export function asking(stage) {
  const bar = () => stage.page.locator("#comfy-easel-questions");

  test("a question is plain text below the graph, and typing the answer sets off no shortcut", async () => {
    await stage.canvas("select", { nodes: [3] });
    const question = '<img src=x onerror="window.ran=1"> Which *one*?';
    const reply = stage.ok("ask_user", { question });
    expect(await bar().locator("p").textContent()).toBe(question);
    await stage.page.waitForFunction(() => {
      const [graph, bar] = [app.canvas.canvas, document.getElementById("comfy-easel-questions")];
      return graph.getBoundingClientRect().bottom <= bar.getBoundingClientRect().top + 1;
    });
    await bar().locator("input").click();
    await stage.page.keyboard.type("the warm one!");
    await stage.page.keyboard.press("Backspace");
    await stage.page.keyboard.press("Enter");
    expect(await reply).toBe('The user answered: "the warm one"');
    expect(await stage.types()).toContain("KSampler");
    expect(await stage.page.evaluate(() => [window.ran, document.getElementById("vue-app").offsetHeight])).toEqual([
      undefined,
      800,
    ]);
  });

  test("waiting, answered and dismissed differ, in focus mode and app mode too", async () => {
    const toggle = (command) => stage.page.evaluate((id) => app.extensionManager.command.execute(id), command);
    await toggle("Workspace.ToggleFocusMode");
    const waiting = await stage.ok("ask_user", { question: "Which?", choices: ["Warm", "Cool"], timeout: 0 });
    const [, question_id] = /^Still waiting.*question_id "(.+?)"/.exec(waiting);
    await bar().getByText("Cool").click();
    await toggle("Workspace.ToggleFocusMode");
    const restarted = await connect(stage.env);
    expect((await restarted.call("ask_user", { question_id })).text).toBe('The user answered: "Cool"');

    await toggle("Comfy.ToggleLinear");
    const dismissed = stage.ok("ask_user", { question: "Keep it?", yes_no: true });
    await bar().getByText("Dismiss").click();
    expect(await dismissed).toContain("dismissed");
    await toggle("Comfy.ToggleLinear");
  });
}
