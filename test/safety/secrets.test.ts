// Secrets are planted in settings, widgets and addresses; every tool is called; none may come out.
import { expect, spyOn, test } from "bun:test";
import { join } from "node:path";
import { stringifyJson } from "../../src/base/json.ts";
import { TOOLS } from "../../src/tools/registry.ts";
import { colourImage, saved } from "../runs/setup.ts";
import { filesIn } from "../support/install.ts";
import { later } from "../support/scratch.ts";
import { CALLS, callAll } from "./calls.ts";
import { IN_SETTINGS, keyedGraph, openWorld, TYPED } from "./world.ts";

/** The user's own workflows keep their keys, and so do the copies that `undo` brings back. */
const USERS_OWN = /^((un)?keyed|needy|failing)\.json$|^own\/|^v1\/undo\//;

/** A picture has the prompt as ComfyUI embedded it, which the reply warns of. The workflow beside it is ours. */
const withoutServersPrompt = (bytes) => bytes.replace(/tEXtprompt\0[^\0]*/, "");

function whatOthersSee({ workspace, env, mock, plans, progress, context }, replies, printed) {
  const files = Object.entries({ ...filesIn(workspace), ...filesIn(env.COMFYUI_STATE_DIR) })
    .map(([path, bytes]) => [path.replaceAll("\\", "/"), withoutServersPrompt(bytes)])
    .filter(([path]) => !USERS_OWN.test(path));
  const { database } = context.state;
  const tables = database.all("SELECT name FROM sqlite_master WHERE type = 'table'");
  return {
    ...Object.fromEntries(files),
    ...Object.fromEntries(replies.map(({ text, data }, at) => [`reply ${at}`, text + stringifyJson(data)])),
    ...Object.fromEntries(tables.map(({ name }) => [name, Bun.inspect(database.all(`SELECT * FROM "${name}"`))])),
    "file names": files.map(([path]) => path).join(),
    embedded: stringifyJson(mock.submitted.map(({ extra_data }) => extra_data?.extra_pnginfo)),
    shown: stringifyJson([plans, progress, printed]),
  };
}

test.each(TOOLS.map(({ name }) => name))("%s gives away no secret", async (tool) => {
  const spies = ["log", "warn", "error"].map((level) => spyOn(console, level));
  later(() => spies.forEach((spy) => void spy.mockRestore()));
  const world = await openWorld();
  const replies = await callAll(tool, world);
  const seen = whatOthersSee(
    world,
    replies,
    spies.map((spy) => spy.mock.calls),
  );
  const leaks = Object.entries(seen).flatMap(([where, text]) =>
    Object.entries({ ...IN_SETTINGS, ...TYPED }).flatMap(([name, secret]) => {
      // A secret that was cut short has leaked too.
      const at = text.indexOf(secret.slice(0, 12));
      return at < 0 ? [] : `${name} in ${where}: ${text.slice(Math.max(0, at - 60), at + 20)}`;
    }),
  );
  expect(leaks).toEqual([]);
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
