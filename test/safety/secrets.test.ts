// Secrets are planted in settings, widgets and addresses; every tool is called; none may come out.
import { expect, spyOn, test } from "bun:test";
import { join } from "node:path";
import { stringifyJson } from "../../src/base/json.ts";
import { TOOLS } from "../../src/tools/registry.ts";
import { colourImage, saved } from "../runs/setup.ts";
import { later } from "../support/scratch.ts";
import { CALLS, callAll } from "./calls.ts";
import { leaksIn } from "./rules.ts";
import { keyedGraph, openWorld, TYPED } from "./world.ts";

test.each(TOOLS.map(({ name }) => name))("%s gives away no secret", async (tool) => {
  const spies = ["log", "warn", "error"].map((level) => spyOn(console, level));
  later(() => spies.forEach((spy) => void spy.mockRestore()));
  const world = await openWorld();
  const replies = await callAll(tool, world);
  const printed = spies.map((spy) => spy.mock.calls);
  expect(leaksIn(world, replies, printed)).toEqual([]);
});

test("a key that no running node needs is not sent, so ComfyUI cannot embed it", async () => {
  const { call, mock, workspace } = await openWorld();
  await Bun.write(join(workspace, "idle.json"), JSON.stringify({ ...keyedGraph(), 3: saved("4"), 4: colourImage(0) }));
  const { text, isError } = await call("workflow_run", { workflow_ref: "idle.json" });
  const sent = stringifyJson(mock.submitted.at(-1));
  expect([isError, Object.values(TYPED).filter((secret) => sent.includes(secret))]).toEqual([false, []]);
  expect(text).not.toContain("embeds");
});

test("no calls are listed for a tool that is gone", () => {
  expect(Object.keys(CALLS).filter((name) => !TOOLS.some((tool) => tool.name === name))).toEqual([]);
});

test("the node gets its keys, an edit keeps them, and the reply says that ComfyUI embeds them", async () => {
  const { call, mock, workspace } = await openWorld();
  await call("edit_workflow", {
    workflow_ref: "keyed.json",
    operations: [{ op: "set", node: "1", values: { prompt: "an owl" } }],
  });
  expect(await Bun.file(join(workspace, "keyed.json")).text()).toContain(TYPED.named);
  const { text } = await call("workflow_run", { workflow_ref: "keyed.json" });
  expect(mock.submitted.at(-1).prompt[1].inputs).toMatchObject({ openrouter_key: TYPED.named, extra: TYPED.shaped });
  expect(stringifyJson(mock.submitted.at(-1).extra_data.extra_pnginfo)).toContain("an owl");
  expect(text).toMatch(/embeds the credential in 1.openrouter_key, 1.password/);
});
