// A person and the assistant act at the same moments, in an order that a seed decides.
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { PROMPT } from "./stage.ts";

const NAMES = ["Left", "Right"];
const ROUNDS = Number(process.env.EASEL_ROUNDS ?? 16);
const round = fc.record({
  person: fc.constantFrom("type", "type", "drag", "switch", "pause"),
  ours: fc.constantFrom("read", "read", "append", "append", "add", "relabel", "undo"),
});

/** A model that knows only what the replies have told it. Each edit leaves a mark that says which one it was. */
class Assistant {
  /** By workflow: its prompt as last told, and the marks of the edits that went through. */
  knows = Object.fromEntries(NAMES.map((name) => [name, { text: PROMPT, marks: [] }]));

  constructor(stage, name) {
    this.stage = stage;
    this.meant = name;
  }

  async act(action, mark) {
    const known = this.knows[this.meant];
    const operation = {
      append: { op: "set", node: "6", values: { text: known.text + mark } },
      add: { op: "add", node_class: "Note", title: mark, pos: [0, 2000] },
      relabel: { op: "set", node: "8", labels: { samples: mark } },
      undo: { op: "undo" },
    }[action];
    const { text, isError } = await (operation
      ? this.stage.call("edit_workflow", { workflow_ref: "canvas:", operations: [operation] })
      : this.stage.call("list_connections", { workflow_ref: "canvas:", node: "6" }));
    const [, name] = /Workflow on the canvas: "(.+?)"/.exec(text);
    const [, shown] = /(?:6\.text is|in text \(STRING\) =) "(.*?)"/.exec(text) ?? [];
    if (shown !== undefined && action !== "undo") this.knows[name].text = shown;
    if (isError) return expect(text).toMatch(/^(Nothing was (done|changed)|There is no edit)/);
    if (!operation) return Object.assign(this, { meant: name });
    expect(name).toBe(this.meant);
    if (action === "undo") known.text = known.text.replace(known.marks.pop().mark, "");
    else known.marks.push({ action, mark });
    if (action === "append") known.text += mark;
  }

  marks(name, action) {
    return this.knows[name].marks.flatMap((each) => (each.action === action ? each.mark : []));
  }
}

export function interleaving(stage, seed) {
  test(`nothing is lost or misplaced when both work at once (seed ${seed})`, async () => {
    const { person } = stage;
    await stage.openSaved(...NAMES);
    let active = NAMES.at(-1);
    const assistant = new Assistant(stage, active);
    const typed = Object.fromEntries(NAMES.map((name) => [name, PROMPT]));
    const DOES = {
      async type(index) {
        typed[active] += ` w${index}`;
        await person.write(6, ` w${index}`);
      },
      drag: (index) => person.drag(5, [index % 2 ? 12 : -12, 0]),
      async switch() {
        active = NAMES.find((name) => name !== active);
        await person.switchTo(active);
      },
      pause() {},
    };
    for (const [index, acts] of (await fc.sample(round, { seed, numRuns: ROUNDS })).entries()) {
      if (index % 16 === 10) await person.reload();
      await Promise.all([DOES[acts.person](index), assistant.act(acts.ours, `<${index}>`)]);
    }

    for (const name of NAMES) {
      await person.switchTo(name);
      const [text, { nodes }] = [await stage.value(6, "text"), await stage.graph()];
      expect(text.replace(/<\d+>/g, "")).toBe(typed[name]);
      expect(text.match(/<\d+>/g) ?? []).toEqual(assistant.marks(name, "append"));
      const notes = nodes.flatMap(({ type, title }) => (type === "Note" ? title : []));
      expect(notes.sort()).toEqual(assistant.marks(name, "add").sort());
      expect(nodes.find(({ id }) => id === 8).inputs[0].label).toBe(assistant.marks(name, "relabel").at(-1));
    }
    expect(NAMES.flatMap((name) => assistant.knows[name].marks)).not.toEqual([]);
  }, 600_000);
}
