// The person and the assistant at work on one graph.
import { expect, test } from "bun:test";
import { PROMPT } from "./stage.ts";

const ADD = { op: "add", node_class: "ImageInvert" };
/** A port's label cannot be set in place. */
const relabel = (label) => ({ op: "set", node: "8", labels: { samples: label } });
const set = (node, values) => ({ op: "set", node, values });
const edit = (...operations) => ({ workflow_ref: "canvas:", operations });

export function sharing(stage) {
  test("a prompt that the person has written since we looked is not replaced, until we have seen it", async () => {
    await stage.read();
    await stage.person.write(6, ", mine");
    const theirs = `${PROMPT}, mine`;
    await stage.edit(set("3", { steps: 9 }));
    expect(await stage.refused("edit_workflow", edit(set("6", { text: "ours" })))).toContain(`6.text is "${theirs}"`);
    await stage.person.keyboard.type("!");
    await stage.person.clickBackground();
    expect(await stage.refused("edit_workflow", edit({ op: "remove", node: "6" }))).toContain(`"${theirs}!"`);
    expect(await stage.value(6, "text")).toBe(`${theirs}!`);

    await stage.person.write(7, ", also");
    expect(await stage.ok("list_connections", { workflow_ref: "canvas:", node: "3" })).toContain("watermark, also");
    await stage.edit(set("7", { text: "ours" }));
    expect(await stage.value(7, "text")).toBe("ours");
  });

  test("undo takes back our edits, and leaves what the person has done since", async () => {
    const before = await stage.prompt();
    await stage.edit(set("3", { steps: 9 }));
    await stage.edit({ op: "remove", node: "5" }, ADD);
    await stage.edit(relabel("Latent"));
    await stage.person.write(6, ", mine");
    for (const _ of [1, 2, 3]) await stage.edit({ op: "undo" });
    before[6].inputs.text += ", mine";
    expect(await stage.prompt()).toEqual(before);
    expect(await stage.refused("edit_workflow", edit({ op: "undo" }))).toContain("no edit of ours");

    await stage.edit(set("7", { text: "ours" }));
    await stage.person.write(7, " and mine");
    expect(await stage.refused("edit_workflow", edit({ op: "undo" }))).toContain('"ours and mine"');
    expect(await stage.value(7, "text")).toBe("ours and mine");
  });

  test("typing goes on through an edit, in place or by a load, and is not called a loss or undone", async () => {
    await stage.person.clickPrompt(6);
    let text = PROMPT;
    for (const operation of [ADD, { op: "undo" }]) {
      const [typed, reply] = await stage.person.typeDuring(stage.edit(operation));
      text += typed;
      expect(reply).not.toContain("did not keep");
    }
    // A load waits for a pause, so the keys start once it is on its way.
    await stage.page.evaluate(() => {
      window.loadBegins = Promise.withResolvers();
      window.loadMayEnd = Promise.withResolvers();
    });
    const reply = stage.edit(relabel("Latent"));
    await stage.page.evaluate(() => window.loadBegins.promise);
    await stage.person.keyboard.type("ab");
    await stage.person.keyboard.press("Backspace");
    await stage.page.evaluate(() => window.loadMayEnd.resolve());
    expect(await reply).not.toContain("did not keep");
    await stage.person.keyboard.type("c");
    await stage.edit({ op: "undo" });
    expect(await stage.value(6, "text")).toBe(`${text}ac`);
    expect(await stage.types()).not.toContain("ImageInvert");
  });

  const ENTRIES = {
    "number box": [(person) => person.beginNumber("37"), ({ inputs }) => inputs.steps === 37],
    "title box": [(person) => person.beginTitle("Main"), ({ _meta }) => _meta.title === "Main"],
    dropdown: [(person) => person.beginChoice("karras"), ({ inputs }) => inputs.scheduler === "karras"],
  };
  test.each(Object.keys(ENTRIES))("an open %s outlasts an edit, and a load waits for it", async (kind) => {
    const [begin, isKept] = ENTRIES[kind];
    const finish = await begin(stage.person);
    await stage.edit(ADD, set("7", { text: "ours" }));
    const loading = await stage.begin("edit_workflow", edit(relabel("Latent")));
    await finish();
    await stage.person.clickBackground();
    await loading.reply;
    const prompt = await stage.prompt();
    expect([isKept(prompt[3]), prompt[7].inputs.text]).toEqual([true, "ours"]);
  });

  // Only Chromium can be told to compose.
  if (stage.browser === "chromium") {
    test("an IME's composition outlasts an edit, and a load is refused", async () => {
      const ime = await stage.page.context().newCDPSession(stage.page);
      await stage.person.clickPrompt(6);
      await ime.send("Input.imeSetComposition", { text: "shan", selectionStart: 4, selectionEnd: 4 });
      await stage.edit(ADD);
      expect(await stage.refused("edit_workflow", edit(relabel("Latent")))).toContain("is typing");
      await ime.send("Input.insertText", { text: "山" });
      expect(await stage.value(6, "text")).toBe(`${PROMPT}山`);
    });
  }

  test("nodes are added, removed, linked, named, muted, moved and grouped in place, as the engine has them", async () => {
    const operations = [
      { op: "insert", node_class: "ImageScaleBy", source: "8", target: "9", values: { scale_by: 2 }, title: "Twice" },
      { op: "remove", node: "7" },
      { op: "connect", source: "6", target: "3.negative" },
      { op: "set", node: "5", title: "Size", color: "red", collapsed: true },
      { op: "add", node_class: "PreviewImage", as: "look" },
      { op: "connect", source: "8", target: "look" },
      { op: "set", node: "look", mode: "muted" },
      { op: "move", node: "4", by: [-20, 30] },
      { op: "group", nodes: ["4"], title: "Model" },
    ];
    const [before, { groups }] = [await stage.prompt(), await stage.graph()];
    await stage.ok("edit_workflow", { ...edit(...operations), save_as: "server:engine", overwrite: true });
    await stage.page.evaluate(() => void Object.assign(app.rootGraph.getNodeById(3), { sameObject: true }));
    expect(await stage.edit(...operations)).not.toContain("did not keep");
    const [held, made] = [await stage.graph(), JSON.parse(stage.mock.userData.text("workflows/engine.json"))];
    const looks = ({ nodes, groups }) => [
      nodes.map(({ id, title, mode, pos, color, flags }) => [id, title, mode, pos, color, flags.collapsed]).sort(),
      groups.map(({ title, bounding }) => [title, bounding]),
    ];
    expect(looks(held)).toEqual(looks(made));
    expect(await stage.ok("get_workflow", { workflow_ref: "canvas:", compare_to: "server:engine" })).toContain(
      "the same",
    );
    if (stage.vue) await stage.person.node(5).getByText("Size").waitFor();
    await stage.edit({ op: "undo" });
    expect([await stage.prompt(), (await stage.graph()).groups]).toEqual([before, groups]);
    expect(await stage.page.evaluate(() => app.rootGraph.getNodeById(3).sameObject)).toBe(true);
  });

  test("where a node turns a link down, the edit is made by a load, as one step", async () => {
    await stage.edit({ op: "add", node_class: "Stubborn" });
    const before = await stage.prompt();
    await stage.edit(ADD, { op: "connect", source: "Stubborn", target: "3.steps" });
    expect((await stage.prompt())[3].inputs.steps).toEqual(["10", 0]);
    expect((await stage.types()).filter((type) => type === "ImageInvert")).toHaveLength(1);
    await stage.undo();
    expect(await stage.prompt()).toEqual(before);
  });

  test("of two instances of one subgraph, the person stays in the one that they entered", async () => {
    await stage.edit({ op: "pack", nodes: ["6", "7"], title: "Words" });
    const [first, second] = await stage.page.evaluate(() => {
      const instance = app.rootGraph.nodes.find((node) => node.subgraph);
      const twin = LiteGraph.createNode(instance.type);
      twin.pos = [420, -120];
      app.rootGraph.add(twin);
      return [instance.id, twin.id].map(String);
    });
    await stage.person.enter(second);
    expect(await stage.read()).toContain(`of node ${second}.`);
    const inner = await stage.page.evaluate(() => app.canvas.graph.nodes[0].id);
    const reply = await stage.edit({ op: "set", node: `${second}:${inner}`, title: "Second's own" });
    expect(reply).not.toContain("did not keep");
    const titles = await stage.page.evaluate(
      (id) =>
        [app.canvas.graph, app.rootGraph.getNodeById(id).subgraph].map(({ nodes }) => nodes.map(({ title }) => title)),
      first,
    );
    expect(titles.map((each) => each.includes("Second's own"))).toEqual([true, false]);
    expect(await stage.read()).toContain(`of node ${second}.`);
  });
}
