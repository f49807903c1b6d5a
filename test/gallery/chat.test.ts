// What only the chat has: a call that is still running, the assistant, and the client's theme.
import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { showCall } from "../support/chat.ts";
import { CHROMIUM } from "../support/editor.ts";
import { describeIf } from "../support/needs.ts";
import { png } from "../support/pictures.ts";
import { until } from "../support/until.ts";
import { decoded, idOf, node, press, SMALL, small, stage, tabs } from "./support.ts";

describeIf(CHROMIUM, "Chromium")("the gallery in a chat", () => {
  const newTab = tabs();
  const show = async ({ client }, tool, args, options) =>
    showCall(await newTab(), client, `comfyui_${tool}`, args, options);

  test("the assistant's own call shows its preview before it returns, and Stop ends it", async () => {
    const set = await stage({ mockOptions: { faults: { hold: true } } });
    const { view, result, told } = await show(set, "workflow_run", SMALL);
    await decoded(view, "img.live");
    await press(view, "Stop");
    expect((await result).content[0].text).toStartWith("Cancelled");
    expect((await until(() => told.context[0])).content[0].text).toContain(`stopped prompt_id ${idOf(await result)}`);
  });

  test("the assistant learns what was chosen and what was run", async () => {
    const set = await stage();
    const { view, result, told } = await show(set, "workflow_run", SMALL);
    await press(view, "This one");
    const content = [{ type: "text", text: `This one: run:${idOf(await result)}` }];
    expect(await until(() => told.message[0])).toEqual({ role: "user", content });
    await press(view, "New seed");
    expect((await until(() => told.context[0])).content[0].text).toContain(set.mock.submitted[1].prompt_id);
  });

  test("Save hands over the very bytes of a file that is read in several parts", async () => {
    const set = await stage();
    const noise = randomBytes(900 * 700 * 3);
    const image = set.put(
      "big.png",
      png(900, 700, (x, y) => noise.subarray((y * 900 + x) * 3).subarray(0, 3)),
    );
    const graph = {
      1: node("LoadImage", { image: "" }),
      2: node("SaveImage", { images: ["1", 0], filename_prefix: "big" }),
    };
    const { view, told } = await show(set, "workflow_run", {
      workflow_ref: set.put("w.json", graph),
      overrides: { image },
    });
    await press(view, "Save");
    const { resource } = (await until(() => told.download[0])).contents[0];
    const original = await (await fetch(`${set.mock.url}/view?filename=big_00001_.png`)).bytes();
    expect(original.length).toBeGreaterThan(1_400_000);
    expect(resource).toEqual({ uri: "file:///big_00001_.png", mimeType: "image/png", blob: original.toBase64() });
  });

  test("it takes the client's theme and its changes, fits 360 px, and goes full screen", async () => {
    const page = await newTab({ viewport: { width: 360, height: 700 } });
    const { view } = await showCall(page, (await stage()).client, "comfyui_workflow_run", SMALL, { theme: "dark" });
    await decoded(view, ".frame img");
    const paper = () => view.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    expect(await paper()).toBe("rgb(23, 23, 23)");
    const styles = { variables: { "--color-background-primary": "rgb(250, 249, 245)" } };
    await page.evaluate((styles) => bridge.sendHostContextChange({ theme: "light", styles }), styles);
    await until(async () => (await paper()) === "rgb(250, 249, 245)");
    await until(() => view.evaluate(() => innerHeight === document.body.offsetHeight));
    expect(await view.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
    await press(view, "Full screen");
    await until(() => view.evaluate(() => document.body.offsetHeight === 700));
  });

  test("a search shows its matches", async () => {
    const set = await stage();
    for (const positive_prompt of ["a fox", "an owl"]) await set.call("workflow_run", small({ positive_prompt }));
    const { view } = await show(set, "show_output", { query: "owl" });
    await decoded(view, ".card img");
    expect(await view.locator(".caption").allTextContents()).toEqual(["an owl"]);
  });

  test("a refusal is shown as it was worded", async () => {
    const { view, result } = await show(await stage(), "workflow_run", small({ steps: "lots" }));
    expect(await view.locator(".refused").textContent()).toBe((await result).content[0].text);
  });
});
