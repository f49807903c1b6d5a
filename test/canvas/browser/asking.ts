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

  const pose = async (args) => /question_id "(.+?)"/.exec(await stage.ok("ask_user", { ...args, timeout: 0 }))[1];
  const answerTo = (question_id) => stage.ok("ask_user", { question_id, timeout: 0 });

  test("a double click answers one question, not the one that moves under the pointer", async () => {
    const ids = [await pose({ question: "Upper?", yes_no: true }), await pose({ question: "Lower?", yes_no: true })];
    await bar().getByText("Yes").last().dblclick();
    expect(await Promise.all(ids.map(answerTo))).toEqual([
      expect.stringContaining("Still waiting"),
      'The user answered: "Yes"',
    ]);
    await bar().getByText("No", { exact: true }).click();
    expect(await answerTo(ids[0])).toContain('"No"');
  });

  test("a long question and the next both have their buttons in view; Tab reaches one, and Escape dismisses it", async () => {
    const long = Array.from({ length: 23 }, (_, line) => `Line ${line}`).join("\n");
    const ids = [await pose({ question: long, choices: ["Warm", "Cool"] }), await pose({ question: "And?" })];
    const isOnTop = (parts) =>
      parts.map((part) => {
        const { x, y, width, height } = part.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2) === part;
      });
    expect(await bar().locator("button, input, p").evaluateAll(isOnTop)).toEqual(Array(8).fill(true));
    // The label brings its own background, so no theme can make it faint.
    const colours = (label) => [getComputedStyle(label).color, getComputedStyle(label).backgroundColor];
    expect(await bar().locator("small").first().evaluate(colours)).toEqual(["rgb(0, 0, 0)", "rgb(240, 180, 41)"]);
    for (const id of ids) {
      await stage.person.clickBackground();
      await stage.person.keyboard.press("Tab");
      await stage.person.keyboard.press("Escape");
      expect(await answerTo(id)).toContain("dismissed");
    }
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
