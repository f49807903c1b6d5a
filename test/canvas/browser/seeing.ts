import { expect, test } from "bun:test";

/** Runs in the page: how many pixels of a JPEG are blue. */
async function countBlue(data) {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))]));
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  const pixels = context.getImageData(0, 0, image.width, image.height).data;
  return pixels.filter((red, at) => at % 4 === 0 && red < 30 && pixels[at + 1] < 30 && pixels[at + 2] > 230).length;
}

/** Runs in the page: each text that is drawn from now on, and whether it lands inside its canvas. */
function watchText() {
  const { prototype } = CanvasRenderingContext2D;
  prototype.drawText ??= prototype.fillText;
  window.drawn = [];
  prototype.fillText = function (text, x, y, ...rest) {
    const point = this.getTransform().transformPoint({ x, y });
    const isInside = point.x > 0 && point.y > 0 && point.x < this.canvas.width && point.y < this.canvas.height;
    if (isInside) window.drawn.push({ text, width: this.measureText(text).width, isOurs: !this.canvas.isConnected });
    return this.drawText(text, x, y, ...rest);
  };
}

function stopWatchingText() {
  CanvasRenderingContext2D.prototype.fillText = CanvasRenderingContext2D.prototype.drawText;
  return window.drawn;
}

export function seeing(stage) {
  async function shot(scope) {
    const reply = await stage.call("canvas", { action: "screenshot", scope });
    expect(reply.text).toContain(`The ${scope}`);
    return reply.images[0].data;
  }

  test("a reading has the text that is being typed, and the selection", async () => {
    await (await stage.textBox("blurry, text, watermark")).fill("half a sente");
    await stage.canvas("select", { nodes: ["3"] });
    const reply = await stage.ok("get_workflow", { workflow_ref: "canvas:" });
    expect(reply).toContain("half a sente");
    expect(reply).toContain('Selected: 3 "KSampler"');
  });

  test("a screenshot shows prompts and previews, and changes nothing", async () => {
    await stage.edit(
      { op: "add", node_class: "EmptyImage", as: "blue", values: { width: 64, height: 64, color: 0x0000ff } },
      { op: "connect", source: "blue", target: "9" },
    );
    expect(await stage.page.evaluate(countBlue, await shot("graph"))).toBeLessThan(1000);
    // The editor drops the pictures of a job that ends before it has read the job's id.
    stage.mock.faults.hold = true;
    await stage.ok("workflow_run", { workflow_ref: "canvas:", timeout: 1 });
    stage.mock.faults.hold = false;
    await stage.page.waitForFunction(() => {
      app.canvas.draw(true, true);
      const shown = document.querySelector('[data-node-id="9"] img') ?? app.rootGraph.getNodeById(9).imgs?.[0];
      return shown?.naturalWidth;
    });
    await stage.canvas("select", { nodes: ["6"] });
    const look = async () => [
      await stage.view(),
      await stage.page.evaluate(() => JSON.stringify(app.rootGraph.serialize())),
    ];
    const before = await look();
    expect(await stage.page.evaluate(countBlue, await shot("graph"))).toBeGreaterThan(2000);
    await shot("viewport");
    const withText = await shot("selection");
    expect(await look()).toEqual(before);
    expect(await shot("selection")).toBe(withText);
    await stage.setValue(6, "text", "other words");
    expect(await shot("selection")).not.toBe(withText);
  });

  test("a screenshot does not show a key, in a text box or a widget that cuts it short", async () => {
    async function shotWith(text) {
      await stage.setValue(6, "text", `a fox ${text} at dawn`);
      await stage.setValue(9, "filename_prefix", text);
      return shot("graph");
    }
    // The editor would cut a longer label by the width of the value.
    await stage.page.evaluate(() => Object.assign(app.rootGraph.getNodeById(9).widgets[0], { label: "p" }).label);
    const [first, second] = ["aB3dE6gH9jK2", "aB7dE4gH5jK8"].map((part) => `hf_${part.repeat(3)}`.slice(0, 37));
    const hidden = await shotWith(first);
    expect(await shotWith(second)).toBe(hidden);
    expect(await stage.value(9, "filename_prefix")).toBe(second);
    expect(await shotWith("no key")).not.toBe(hidden);
  });

  test("a screenshot wraps a prompt that has no spaces", async () => {
    const texts = { 6: "雾中的山脊在日落时分".repeat(9), 7: "a,b,c,".repeat(40) };
    await stage.edit(...Object.entries(texts).map(([node, text]) => ({ op: "set", node, values: { text } })));
    await stage.page.evaluate(watchText);
    await shot("graph");
    const lines = (await stage.page.evaluate(stopWatchingText)).filter(({ isOurs }) => isOurs);
    for (const text of Object.values(texts)) expect(lines.map((line) => line.text).join("")).toContain(text);
    expect(Math.max(...lines.map(({ width }) => width))).toBeLessThan(400);
  });

  test("a small graph is loaded at a size with text, and a screenshot inside a subgraph has its ports", async () => {
    await stage.canvas("load", { workflow_ref: "template:default/default" });
    expect(await stage.page.evaluate(() => app.canvas.low_quality)).toBe(false);
    await stage.edit({ op: "pack", nodes: ["3", "8"], title: "Draw" });
    await stage.canvas("navigate", { nodes: ["Draw"] });
    await stage.page.evaluate(() => {
      app.canvas.subgraph.inputs[0].label = "way in";
      app.canvas.subgraph.outputs[0].label = "way out";
      app.canvas.ds.offset[0] = 50_000;
    });
    await stage.page.evaluate(watchText);
    await shot("graph");
    const texts = (await stage.page.evaluate(stopWatchingText)).map(({ text }) => text);
    expect(texts).toEqual(expect.arrayContaining(["way in", "way out", "positive", "LATENT"]));
  });

  test("the browser's console has other extensions' import errors", async () => {
    await stage.page.evaluate(() => console.warn("%cpack", "color: red", { says: "careful" }));
    const errors = await stage.ok("logs", { source: "browser", level: "error", query: "broken.js" });
    expect(errors).toContain("broken.js failed to import: Error: this pack is out of date");
    expect(await stage.ok("logs", { source: "browser", query: "careful" })).toContain("pack {says: careful}");
  });
}
