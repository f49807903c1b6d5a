import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Hono } from "hono";
import { browserPlaces } from "../../src/services/editor/find-browser.ts";
import { easel, mockComfy } from "../support/easel.ts";
import { later, scratch } from "../support/scratch.ts";
import { chainOf, saved, serveScriptedPacks } from "../support/scripted-packs.ts";

const editorPage = () => new Hono().get("/", (c) => c.html("<script></script>"));

async function setUp(settings = {}) {
  const { mock } = await serveScriptedPacks(undefined, { plugins: [editorPage] });
  later(() => mock.close());
  const user = await easel(mock.url, settings);
  const run = (workflow, overrides) =>
    user.call("workflow_run", { workflow_ref: saved(user.workspace, workflow), overrides });
  return { mock, user, run };
}

test("a node that the file shows to be misread is refused by name", async () => {
  const { mock, run } = await setUp();
  const { isError, text } = await run(chainOf(["AddsWidgets", 7, "12", 3], ["Plain", "one"]));
  const mistyped = await run(chainOf(["AddsWidgets", { on: true }, 3], ["Plain", "one"]));
  expect([mistyped.isError, mistyped.text]).toEqual([true, expect.stringMatching(/Node 1 \(AddsWidgets\).*is none/)]);
  expect([isError, text, mock.submitted]).toEqual([true, expect.stringContaining("1 (AddsWidgets)"), []]);
});

test("a node that does nothing without its script is refused by name", async () => {
  const { mock, run } = await setUp();
  const { text } = await run(chainOf(["GlobalSeed //Inspire", 5]));
  expect([text, mock.submitted]).toEqual([
    expect.stringContaining("1 (GlobalSeed //Inspire) sets values in other nodes"),
    [],
  ]);
});

test("any other scripted node runs, and the reply says that it was not checked", async () => {
  const { mock, run } = await setUp();
  const { text } = await run(chainOf(["Shouts", "quiet"], ["Plain", "one"]));
  expect(text).toMatch(/Not checked in the editor, as COMFYUI_BROWSER is none.* 1 \(Shouts\)\.$/m);
  expect(mock.submitted[0].prompt[1].inputs.text).toBe("quiet");
});

test("an API file is named as unchecked only for a scripted node that is overridden", async () => {
  const { run } = await setUp();
  const prompt = {
    1: { class_type: "Shouts", inputs: { text: "a" } },
    2: { class_type: "Plain", inputs: { text: "b" } },
  };
  expect((await run(prompt, { "2.text": "c" })).text).not.toContain("Not checked");
  expect((await run(prompt, { "1.text": "c" })).text).toContain("Not checked");
});

test("a pack with no script needs no editor, and core nodes do not even ask for the list of scripts", async () => {
  const { mock, user, run } = await setUp();
  expect(
    (await user.call("workflow_run", { workflow_ref: "auto:text-to-image", overrides: { prompt: "a cat" } })).isError,
  ).toBeFalsy();
  expect(mock.requests.filter(({ path }) => path.includes("extensions"))).toEqual([]);
  expect((await run(chainOf(["Plain", "one"]))).text).not.toContain("Not checked");
});

test("a program that is no browser is reported as the reason", async () => {
  const path = join(scratch(), "browser");
  writeFileSync(path, "");
  const { run, user } = await setUp({ COMFYUI_BROWSER: path });
  expect((await run(chainOf(["Shouts", "quiet"]))).text).toContain(`as ${path} did not start`);
  expect((await user.call("status")).data.hidden_editor).toEqual({ state: "found", path });
});

test("status says when COMFYUI_BROWSER names nothing", async () => {
  const { user } = await setUp({ COMFYUI_BROWSER: join(scratch(), "gone") });
  expect((await user.call("status")).text).toContain("Hidden editor: none, as COMFYUI_BROWSER names no file");
});

test("a node that waits for a person is refused, naming canvas:", async () => {
  const mock = await mockComfy();
  mock.nodes.add("easy imageChooser", { input: { required: {} }, output_node: true });
  const user = await easel(mock.url);
  const workflow_ref = saved(user.workspace, { 1: { class_type: "easy imageChooser", inputs: {} } });
  const { isError, text } = await user.call("workflow_run", { workflow_ref });
  expect([isError, text, mock.submitted]).toEqual([true, expect.stringMatching(/imageChooser.*canvas:/), []]);
});

test.each([
  ["win32", { LOCALAPPDATA: "D:\\Ann" }, "D:\\Ann\\Google\\Chrome\\Application\\chrome.exe"],
  ["win32", {}, "C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe"],
  ["darwin", {}, "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"],
  ["darwin", {}, "/home/Applications/Chromium.app/Contents/MacOS/Chromium"],
  ["linux", { PATH: "/opt/bin" }, "/opt/bin/microsoft-edge"],
  ["linux", {}, "/snap/bin/chromium"],
])("on %s with %j a browser is looked for at %s", (platform, env, place) => {
  expect(browserPlaces(platform, env, "/home")).toContain(place);
});

test("no browser is taken from the working folder", () => {
  expect(browserPlaces("linux", { PATH: ".::bin" }, "/home").filter((place) => !place.startsWith("/"))).toEqual([]);
});
