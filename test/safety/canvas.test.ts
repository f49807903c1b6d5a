// The rules of rules.ts for a workflow that is open in a real editor, where the person types keys too.
import { expect, test } from "bun:test";
import { listedTools } from "../../src/tools/listed.ts";
import { Stage } from "../canvas/browser/stage.ts";
import { easel } from "../support/easel.ts";
import { FRONTENDS, hasEditor, openEditor, TOKEN } from "../support/editor.ts";
import { describeIf } from "../support/needs.ts";
import { AGREES } from "../support/replies.ts";
import { later } from "../support/scratch.ts";
import { belongings, expectWithin, leaksIn } from "./rules.ts";
import { addNodes, openWorld, TYPED } from "./world.ts";

const [VERSION] = FRONTENDS;
const CANVAS = { workflow_ref: "canvas:" };
const edit = (...operations) => ["edit_workflow", { ...CANVAS, operations }];
const setKey = (openrouter_key) => edit({ op: "set", node: "1", values: { openrouter_key } });

/** A tool and its arguments, or `person` and the widget that they change. */
const STEPS = [
  ["canvas", { action: "load", workflow_ref: "server:keyed", new_tab: true }],
  ["canvas", { action: "tabs" }],
  ["canvas", { action: "select", nodes: ["1", "2"] }],
  ["status", {}],
  ["get_workflow", { ...CANVAS, verbose: true, include_prompt: true }],
  ["get_workflow", { ...CANVAS, compare_to: "unkeyed.json" }],
  ["list_connections", { ...CANVAS, node: "1" }],
  // Each is first told of as news, once in a reply and once in a refusal.
  ["person", [2, "value", TYPED.fedOnCanvas]],
  ["list_connections", CANVAS],
  ["person", [1, "openrouter_key", TYPED.onCanvas]],
  [...setKey(TYPED.inCall), "conflict"],
  setKey(TYPED.inCall),
  edit({ op: "undo" }),
  ["canvas", { action: "redo" }],
  ["workflow_run", { ...CANVAS, dry_run: true }],
  ["workflow_run", CANVAS],
  ["save_workflow", { ...CANVAS, output_file_name: "own/canvas.json" }],
  edit({ op: "duplicate", node: "1" }),
  // The key that is typed over is in no workflow any more.
  ["person", [1, "openrouter_key", ""]],
  ["get_workflow", CANVAS],
  ["remove_node", { ...CANVAS, node: "2" }],
];

describeIf(hasEditor(VERSION), `Chromium and frontend ${VERSION}`)("on the canvas", () => {
  test("no tool gives away a secret, or does more than its annotations say", async () => {
    const stage = Object.assign(new Stage(), await openEditor(VERSION, { prepare: addNodes }));
    later(stage.close);
    const world = await openWorld({ server: stage.mock, env: { COMFYUI_BRIDGE_TOKEN: TOKEN } });
    const all = async () => belongings(world).set("canvas", JSON.stringify(await stage.prompt()));
    const tools = await listedTools();
    const replies = [];
    for (const [tool, args, code] of STEPS) {
      if (tool === "person") {
        await stage.setValue(...args);
        continue;
      }
      const before = await all();
      // Each call is the first of its process, which has been told no secret yet.
      const reply = await (await easel(stage.mock.url, world.env, AGREES)).call(tool, args);
      expect(reply.isError ? (reply.data.code ?? "failed") : undefined, reply.text).toBe(code);
      const { annotations } = tools.find(({ name }) => name === tool).listing;
      expectWithin(annotations, { before, after: await all(), contacted: world.outside() });
      replies.push(reply);
    }
    expect(leaksIn(world, replies)).toEqual([]);
    expect(stage.mock.submitted.at(-1).prompt[1].inputs.openrouter_key).toBe(TYPED.inCall);
  }, 180_000);
});
