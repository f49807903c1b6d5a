import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { hiddenEditorOf } from "../../src/services/editor/index.ts";
import { easel } from "../support/easel.ts";
import { CHROMIUM, FRONTENDS, hasEditor } from "../support/editor.ts";
import { describeIf } from "../support/needs.ts";
import { aroundSubgraph, chainOf, saved, serveScriptedPacks } from "../support/scripted-packs.ts";
import { until } from "../support/until.ts";

const SLOW = 240_000;
setDefaultTimeout(SLOW);

for (const version of FRONTENDS) {
  describeIf(hasEditor(version), `Chromium and frontend ${version}`)(`the hidden editor on ${version}`, () => {
    let { mock, scripts, user } = {};
    const settings = { COMFYUI_BROWSER: CHROMIUM, COMFY_API_KEY: "key-of-the-gate" };

    beforeAll(async () => {
      const behindProxy = { prefix: "/comfy", requireHeaders: { "x-api-key": settings.COMFY_API_KEY } };
      ({ mock, scripts } = await serveScriptedPacks(version, behindProxy));
      user = await easel(mock.url, settings);
      // One browser serves all of these tests.
      globalThis.cleanups.pop();
      hiddenEditorOf(user.context, { startMs: SLOW, exportMs: SLOW });
    });
    afterAll(async () => {
      await user.context.close();
      await mock.close();
    });

    const file = (...rows) => saved(user.workspace, chainOf(...rows));

    /** `sent` is what the server received, and `asked` how often the editor was needed for it. */
    async function run(workflow_ref, overrides = {}, more = {}, by = user) {
      const { exports } = hiddenEditorOf(by.context);
      const count = mock.submitted.length;
      const reply = await by.call("workflow_run", { workflow_ref, overrides, timeout: 200, ...more });
      const bodies = mock.submitted.slice(count);
      return { ...reply, bodies, sent: bodies[0]?.prompt, asked: hiddenEditorOf(by.context).exports - exports };
    }

    test("widgets that a script adds are sent, and the others are read from their real places", async () => {
      const workflow = file(["AddsWidgets", 7, "a cat", 3], ["Plain", "one"]);
      const first = await run(workflow);
      expect(first.sent[1].inputs).toEqual({ extra: 7, text: "a cat", count: 3, late: "set in a timer" });

      const typed = await run(workflow, { "1.extra": "9", "1.count": 4 });
      expect(typed.sent[1].inputs).toMatchObject({ extra: 9, text: "a cat", count: 4 });
      const [embedded] = typed.bodies[0].extra_data.extra_pnginfo.workflow.nodes;
      expect(embedded.widgets_values.slice(0, 3)).toEqual([9, "a cat", 4]);
      // By itself we read 7 as this node's text, so this override seems to change nothing.
      const shifted = file(["AddsWidgets", "7", "a cat", 3], ["Plain", "one"]);
      expect((await run(shifted)).sent[1].inputs.text).toBe("a cat");
      expect((await run(shifted, { "1.text": "7" })).sent[1].inputs.text).toBe("7");
      const misspelt = await run(workflow, { "1.extar": 9 });
      expect([misspelt.isError, misspelt.bodies]).toEqual([true, []]);

      const other = await run(workflow, { "2.text": "two" });
      expect([other.asked, other.sent[1].inputs, other.sent[2].inputs.text]).toEqual([0, first.sent[1].inputs, "two"]);
    });

    test("an override goes through the script, and only the values that it reads wait for it again", async () => {
      const workflow = file(["FollowsText", "plain", "", "x"], ["Plain", "one"]);
      // This text changes nothing else, which must not pass for "the script ignores the text".
      expect((await run(workflow, { "1.text": "still plain" })).sent[1].inputs.names).toBe("");
      const { sent, bodies, text } = await run(workflow, { "1.text": "<ink> <clay>" });
      expect(sent[1].inputs).toEqual({ text: "<ink> <clay>", names: "ink+clay", note: "x" });
      expect(bodies[0].extra_data.extra_pnginfo.workflow.nodes[0].widgets_values[1]).toBe("ink+clay");
      expect(text).toContain('script sends names as "ink+clay"');

      const sweep = { "1.note": ["a", "b", "c"] };
      const swept = await run(workflow, { "1.text": "<ink> <clay>" }, { sweep });
      expect(swept.bodies.map(({ prompt }) => prompt[1].inputs.names + prompt[1].inputs.note)).toEqual(
        sweep["1.note"].map((note) => `ink+clay${note}`),
      );
      expect(swept.asked).toBe(0);
    });

    test("a batch's rows do not wait for values that no script reads", async () => {
      const rows = ["a", "b", "c", "d"].map((text) => ({ "2.text": text }));
      const { bodies, asked } = await run(file(["Shouts", "row"], ["Plain", ""]), {}, { rows });
      const texts = bodies.map(({ prompt }) => prompt[1].inputs.text + prompt[2].inputs.text);
      expect([asked, texts.sort()]).toEqual([1, ["ROWa", "ROWb", "ROWc", "ROWd"]]);
    });

    test("a past result runs again as it ran", async () => {
      const first = await run(file(["AddsWidgets", 7, "a dog", 3], ["Doubles", 2, 0]), { "1.count": 4 });
      const again = await run("run:last");
      expect([again.asked, again.sent[1].inputs, again.sent[2].inputs]).toEqual([
        0,
        first.sent[1].inputs,
        first.sent[2].inputs,
      ]);
    });

    test("an input of a kind that we do not know is left to the editor", async () => {
      const workflow = file(["Novel", "new"]);
      const refused = await run(workflow, {}, {}, await easel(mock.url, { ...settings, COMFYUI_BROWSER: "none" }));
      expect([refused.bodies, refused.text]).toEqual([[], expect.stringContaining("COMFY_NOVELTY_V3")]);
      expect((await run(workflow)).sent[1].inputs).toEqual({ text: "new" });
    });

    test("an API file is sent as it stands, but for what a script makes of an override", async () => {
      const inputs = { text: "<clay>", names: "by hand", note: "x" };
      const shouts = { class_type: "Shouts", inputs: { text: "quiet" } };
      const workflow = saved(user.workspace, { 1: { class_type: "FollowsText", inputs }, 2: shouts });
      const plain = await run(workflow);
      expect([plain.asked, plain.sent[1].inputs]).toEqual([0, inputs]);
      const { sent } = await run(workflow, { "1.text": "<ink>" });
      expect([sent[1].inputs.names, sent[2].inputs.text]).toEqual(["ink", "quiet"]);
    });

    test("an override reaches a node that the editor renumbers", async () => {
      const inside = chainOf(["Shouts", "saved"], ["Plain", "inner"]);
      const { sent } = await run(saved(user.workspace, aroundSubgraph(inside)), { "2:1.text": "typed" });
      expect(Object.keys(sent).sort()).toEqual(["1", "2:1", "2:2"]);
      expect([sent["2:1"].inputs.text, sent["2:2"].inputs.after]).toEqual(["TYPED", ["2:1", 0]]);

      const grouped = chainOf(["workflow>Pair", "saved", "inner"]);
      const members = inside.nodes.map(({ id: _, ...node }, index) => ({ ...node, index, inputs: [] }));
      grouped.extra.groupNodes = { Pair: { nodes: members, links: [], external: [] } };
      const result = await run(saved(user.workspace, grouped), { "1:0.text": "typed" });
      const texts = Object.values(result.sent).map(({ inputs }) => inputs.text.toLowerCase());
      expect(texts.sort()).toEqual(["inner", "typed"]);
    });

    test("a script that reads the call stack sees what it would in the person's browser", async () => {
      expect((await run(file(["Traces", ""]))).sent[1].inputs.text).toBe("10 frames");
    });

    test("a computed value follows each value that it is computed from", async () => {
      const { bodies } = await run(file(["Doubles", 1, 0]), {}, { sweep: { "1.count": [0, 2, 5] } });
      expect(bodies.map(({ prompt }) => prompt[1].inputs.twice)).toEqual([0, 4, 10]);
    });

    test("an override that the script undoes is refused", async () => {
      const { isError, text, bodies } = await run(file(["Stubborn", "mine"]), { "1.text": "yours" });
      expect([isError, bodies]).toEqual([true, []]);
      expect(text).toContain("did not take");
    });

    test("a script may not put another model in place of an absent one", async () => {
      const { text, bodies } = await run(file(["Substitutes", "absent.safetensors"]));
      expect([bodies, text]).toEqual([[], expect.stringContaining('"absent.safetensors", which is not installed')]);
      expect((await run(file(["Substitutes", "moved/other.safetensors"]))).sent[1].inputs.ckpt_name).toBe(
        "other.safetensors",
      );
    });

    test("a seed that the server would overwrite is neither taken nor reported", async () => {
      const workflow = file(["Seeded", 1, "fixed"], ["GlobalSeed //Inspire", 5]);
      const { text, bodies } = await run(workflow, { "1.seed": 2 });
      expect([bodies, text]).toEqual([[], expect.stringContaining("Node 2 (GlobalSeed //Inspire) decides it")]);
      const own = await run(workflow, { "2.value": 6 });
      expect([own.sent[2].inputs.value, own.text.includes("1.seed")]).toEqual([6, false]);
    });

    test("a hook on the export adds and drops nodes, and what it adds is checked", async () => {
      const workflow = chainOf(["GetsFollower", "Follower"]);
      workflow.nodes.push({ id: 9, type: "Sticker", pos: [0, 300], size: [99, 99], mode: 0, properties: {} });
      const path = saved(user.workspace, workflow);
      const { sent } = await run(path);
      expect(Object.keys(sent).sort()).toEqual(["1", "1.1"]);
      expect(sent["1.1"]).toEqual({ class_type: "Follower", inputs: { text: "added" } });
      const refused = await run(path, { "1.text": "NotInstalled" });
      expect([refused.bodies, refused.text]).toEqual([[], expect.stringContaining('"NotInstalled" is not installed')]);
    });

    test("a hook that walks over every input is asked again only about the texts that it looks into", async () => {
      const workflow = file(["Walks", 1], ["Plain", "a car"]);
      await run(workflow);
      expect((await run(workflow, { "1.count": 2 })).asked).toBe(0);
      expect((await run(workflow, { "2.text": "a __colour__ car" })).sent[2].inputs.text).toBe("a red car");
    });

    test("what a script does at queue time is sent, and what it draws is drawn each time", async () => {
      const { sent, bodies } = await run(file(["Shouts", "quiet"]));
      expect([sent[1].inputs.text, bodies[0].extra_data.extra_pnginfo.workflow.shouted]).toEqual(["QUIET", true]);
      const draws = file(["Draws", ""]);
      const drawn = [await run(draws), await run(draws)].map(({ sent }) => sent[1].inputs.text);
      expect(new Set(["", ...drawn]).size).toBe(3);
    });

    test("a pack that agrees is not asked about again, by another process either, until its script changes", async () => {
      const seed = "18446744073709551615";
      const first = await run(file(["Coloured", "a", 1, "randomize"], ["Plain", "b"]), { "1.seed": seed });
      expect([first.asked, first.sent[1].inputs.seed]).toEqual([1, BigInt(seed)]);

      const another = file(["Coloured", "c", 2, "randomize"], ["Plain", "d"], ["Plain", "e"]);
      const withoutBrowser = { ...user.env, COMFYUI_BROWSER: "none" };
      expect((await run(another, {}, {}, await easel(mock.url, withoutBrowser))).text).not.toContain("Not checked");
      scripts.harmless += "// a new version\n";
      expect((await run(another, {}, {}, await easel(mock.url, withoutBrowser))).text).toContain("Not checked");
    });

    test("the page writes nothing to the server, and a node that has to is refused", async () => {
      expect((await run(file(["Posts", ""]))).text).toMatch(/Node 1: .*posts to the server/);
      const { text, bodies } = await run(file(["Uploads", ""]));
      expect([bodies, text]).toEqual([[], expect.stringContaining("canvas:")]);
      const writes = mock.requests.filter(({ method, path }) => method !== "GET" && !path.endsWith("/logs/subscribe"));
      expect(writes.map(({ path }) => path)).toEqual(mock.submitted.map(() => "/comfy/api/prompt"));
      const sockets = mock.requests.filter(({ path }) => path.includes("/ws"));
      expect(sockets.filter(({ path }) => !path.includes("comfy-easel-"))).toEqual([]);
    });

    test("after a script has thrown, the defaults that the editor would export do not count", async () => {
      const workflow = file(["Throws", "a"], ["Plain", "as saved"]);
      const { sent, text } = await run(workflow);
      expect(sent[2].inputs.text).toBe("as saved");
      expect(text).toMatch(/Not checked.*this pack is broken.*1 \(Throws\)/);
      expect((await run(workflow, { "2.text": "again" })).asked).toBe(0);
    });

    const starts = () => mock.requests.filter(({ path }) => path.endsWith("/api/users")).length;

    test("the page outlives a script that throws, and that script's own nodes go to one spare", async () => {
      await run(file(["Throws", "b"]));
      expect((await run(file(["Marks", "a"]))).sent[1].inputs.text).toBe("a!");
      const before = starts();
      expect((await run(file(["Throws", "c"]))).text).toContain("this pack is broken");
      expect((await run(file(["Rests", "a"]))).sent[1].inputs.text).toBe("a awake");
      expect((await run(file(["Marks", "b"]))).sent[1].inputs.text).toBe("b!");
      expect(starts()).toBe(before);
    });

    test("a page whose load broke off is replaced before the next question", async () => {
      const before = starts();
      expect((await run(file(["Wrecks", "a"]))).text).toMatch(/Not checked.*stops the editor/);
      await until(() => starts() > before, SLOW);
      expect((await run(file(["Rests", "b"]))).sent[1].inputs.text).toBe("b awake");
    });

    test("a script that hangs is given up on, once", async () => {
      const hasty = await easel(mock.url, settings);
      hiddenEditorOf(hasty.context, { startMs: SLOW, exportMs: 1500 });
      const workflow = file(["Hangs", "a"]);
      const { sent, text } = await run(workflow, {}, {}, hasty);
      expect([sent[1].inputs.text, text]).toEqual(["a", expect.stringMatching(/Not checked.*no answer.*1 \(Hangs\)/)]);
      expect((await run(workflow, { "1.text": "b" }, {}, hasty)).asked).toBe(0);
    });
  });
}
