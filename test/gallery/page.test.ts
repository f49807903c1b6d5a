// What the page does in both of its hosts, checked by what ComfyUI received.
import { describe, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { CHROMIUM } from "../support/editor.ts";
import { describeIf } from "../support/needs.ts";
import { pixelsOf, png, wav } from "../support/pictures.ts";
import { until } from "../support/until.ts";
import { decoded, HOSTS, node, press, SMALL, small, stage, tabs } from "./support.ts";

const PICTURE = ".frame img";
const saved = (source) => ({ 1: source, 2: node("SaveImage", { images: ["1", 0], filename_prefix: "out" }) });

describeIf(CHROMIUM, "Chromium")("the gallery's page", () => {
  const newTab = tabs();

  describe.each(Object.keys(HOSTS))("in the %s", (host) => {
    const show = async (set, args) => (await HOSTS[host](await newTab(), set, args)).view;

    test("a result shows its picture and values, takes a star, and runs with a new seed or changed values", async () => {
      const set = await stage();
      const prompt = '<img src=x onerror="alert(1)"> & </script>';
      const view = await show(set, small({ positive_prompt: prompt, seed: "18446744073709551615" }));
      expect(await decoded(view, PICTURE)).toEqual(["96x64"]);
      expect(await view.locator(".prompt").textContent()).toBe(prompt);
      expect(await view.locator("dd").allTextContents()).toContain("18446744073709551615");

      await press(view, /^Star$/);
      await view.getByRole("button", { name: "Star", pressed: true }).waitFor();
      expect((await set.call("show_output", { query: "starred" })).text).toContain(
        set.mock.submitted[0].prompt_id.slice(0, 8),
      );

      await press(view, "Change");
      await view.getByLabel("steps").fill("lots");
      await press(view, "Run");
      expect(await view.getByRole("alert").textContent()).toContain("lots");
      await view.getByLabel("steps").fill("3");
      await view.getByLabel("width").fill("128");
      await view.getByLabel("sampler").selectOption("heun");
      await view.getByLabel("prompt", { exact: true }).fill("a red fox");
      await press(view, "Run");
      await view.getByText("128 × 64").waitFor();
      expect(set.sent("KSampler")).toMatchObject({ steps: 3, sampler_name: "heun", seed: 18446744073709551615n });
      expect(await view.locator(".prompt").textContent()).toBe("a red fox");

      await view.getByRole("button", { name: "New seed" }).dblclick();
      await view.getByText("18446744073709551615").waitFor({ state: "detached" });
      await decoded(view, PICTURE);
      expect(set.mock.submitted).toHaveLength(3);
      expect(set.sent("KSampler")).toMatchObject({ steps: 3, seed: expect.any(Number) });
    });

    test("a run that the page starts shows its live preview, and can be stopped", async () => {
      const set = await stage();
      const view = await show(set, SMALL);
      await decoded(view, PICTURE);
      set.mock.faults.hold = true;
      await press(view, "New seed");
      expect(await decoded(view, "img.live")).toEqual(["64x64"]);
      await view.getByText("step 1/4").waitFor();
      await press(view, "Stop");
      await view.getByText("Stopped before it made anything").waitFor();
      const { prompt_id } = set.mock.submitted[1];
      const history = await (await fetch(`${set.mock.url}/history/${prompt_id}`)).json();
      expect(history[prompt_id].status.messages.at(-1)[0]).toBe("execution_interrupted");
    });

    test("a large picture zooms to its own pixels, by the keyboard too", async () => {
      const set = await stage();
      const noise = randomBytes(1400 * 500 * 3);
      const image = set.put(
        "big.png",
        png(1400, 500, (x, y) => noise.subarray((y * 1400 + x) * 3).subarray(0, 3)),
      );
      const view = await show(set, {
        workflow_ref: set.put("w.json", saved(node("LoadImage", { image: "" }))),
        overrides: { image },
      });
      await view.getByRole("slider").waitFor();
      await view.getByRole("button", { name: "Full pixels" }).press("Enter");
      await view.getByText("1400 × 500").waitFor();
      expect(await view.locator(PICTURE).boundingBox()).toMatchObject({ width: 1400, height: 500 });
      await view.locator(".zoomed").press("z");
      await view.getByRole("button", { name: "Full pixels", pressed: false }).waitFor();
    });

    test("an edited picture has a slider between before and after", async () => {
      const set = await stage();
      const graph = {
        ...saved(node("ImageScaleBy", { image: ["3", 0], upscale_method: "bilinear", scale_by: 2 })),
        3: node("LoadImage", { image: "" }),
      };
      const image = set.put(
        "кот #1.png",
        png(40, 30, () => [200, 0, 0]),
      );
      const view = await show(set, { workflow_ref: set.put("w.json", graph), overrides: { image } });
      expect(await decoded(view, ".wipe img", 2)).toEqual(["40x30", "80x60"]);
      await view.getByRole("slider").press("End");
      await view.locator('.wipe[style*="100%"]').waitFor();

      await press(view, "Change");
      await view.getByLabel("scale by").fill("3");
      await press(view, "Run");
      await until(() => set.sent("ImageScaleBy").scale_by === 3);
    });

    test("a mask painted by pointer and by keys reaches the server where it was painted", async () => {
      const set = await stage();
      const checkpoint = set.mock.models.checkpoints.at(-1);
      const view = await show(set, small({ width: 256, height: 128, checkpoint }));
      await press(view, "Inpaint");
      const canvas = view.locator("canvas");
      const { width, height } = await canvas.boundingBox();
      const scale = Math.min(width / 256, height / 128);
      const dab = (x, y) =>
        canvas.click({ position: { x: width / 2 + (x - 128) * scale, y: height / 2 + (y - 64) * scale } });
      await dab(200, 100);
      await press(view, "Undo");
      await dab(40, 30);
      for (const key of [...Array(6).fill("ArrowDown"), "Space"]) await canvas.press(key);
      await view.getByLabel("What should be there").fill("a boat");
      await press(view, "Run");
      expect(await decoded(view, ".wipe img", 2)).toEqual(["256x128", "256x128"]);
      const { at } = await pixelsOf(set.mock.files.input.read(set.sent("LoadImageMask").image.replace(" [input]", "")));
      expect([at(40, 30), at(40, 81), at(40, 55), at(200, 100)].map(([red]) => red)).toEqual([255, 255, 0, 0]);
      expect(set.sent("CheckpointLoaderSimple").ckpt_name).toBe(checkpoint);
      expect(await view.locator(".prompt").textContent()).toBe("a boat");
    });

    test("video and sound play", async () => {
      const set = await stage();
      const graph = {
        1: node("EmptyImage", { width: 64, height: 48, batch_size: 16, color: 255 }),
        2: node("CreateVideo", { images: ["1", 0], fps: 8 }),
        3: node("SaveVideo", { video: ["2", 0], filename_prefix: "v", format: "auto", "format.codec": "auto" }),
        4: node("LoadAudio", { audio: "" }),
        5: node("SaveAudio", { audio: ["4", 0], filename_prefix: "a" }),
      };
      const view = await show(set, {
        workflow_ref: set.put("w.json", graph),
        overrides: { audio: set.put("a.wav", wav(2)) },
      });
      for (const [name, tag] of [
        [/\.mp4/, "video"],
        [/\.flac/, "audio"],
      ]) {
        await press(view, name);
        const player = view.locator(`.stage ${tag}`);
        await player.evaluate((element) => element.play());
        await until(() => player.evaluate((element) => element.currentTime > 0));
        expect(await player.evaluate((element) => element.duration)).toBeGreaterThan(0.5);
      }
    });

    test("a failure shows its cause", async () => {
      const set = await stage({
        mockOptions: { faults: { failNode: { node: "KSampler", message: "<b>out of memory</b>" } } },
      });
      const view = await show(set, SMALL);
      expect(await view.getByRole("alert").textContent()).toMatch(/KSampler.*<b>out of memory<\/b>/);
    });

    test("a sweep is its labelled grid, whose results open and compare", async () => {
      const set = await stage();
      const view = await show(set, { ...SMALL, sweep: { cfg: [3, 5], scheduler: ["normal", "karras", "simple"] } });
      await decoded(view, ".card img", 6);
      const tops = await view.locator(".card").evaluateAll((cards) => cards.map((card) => card.offsetTop));
      expect(tops.map((top) => top === tops[0])).toEqual([true, true, true, false, false, false]);
      await press(view, /cfg=3\s+scheduler="karras"/);
      await press(view, "Compare");
      await press(view, /cfg=5\s+scheduler="karras"/);
      await decoded(view, PICTURE, 2);
      expect(await view.locator(".changes div > *").allTextContents()).toEqual(["cfg (KSampler)", "3", "5"]);
    });

    test("a batch fills as it goes", async () => {
      const set = await stage({ mockOptions: { faults: { hold: true } } });
      const view = await show(set, {
        ...SMALL,
        rows: ["owl", "fox", "elk"].map((name) => ({ name, positive_prompt: name })),
      });
      await view.getByText("0 of 3 done").waitFor();
      await view.getByRole("button", { name: "Stop" }).waitFor();
      expect(await view.locator(".card img").count()).toBe(0);
      set.mock.faults.hold = false;
      await decoded(view, ".card img", 3);
      await view.getByText("3 of 3 done").waitFor();
    });

    test("a paid run waits for a click, and goes no further than a token may", async () => {
      const set = await stage({
        more: { COMFYUI_MAX_SPEND_USD: "0.09", COMFY_PARTNER_API_KEY: "comfyui-0123456789abcdef" },
      });
      const paid = { workflow_ref: "template:default/api_dall_e_3" };
      const { token } = (await set.call("workflow_run", paid))._meta["comfy-easel/outcome"];
      const view = await show(set, { ...paid, confirm: token });
      await press(view, "New seed");
      expect(await view.getByRole("alert").textContent()).toContain("$0.04");
      expect(set.mock.submitted).toHaveLength(1);
      await press(view, "Go ahead");
      await view.getByRole("button", { name: "Go ahead" }).waitFor({ state: "detached" });
      const { prompt_id } = await until(() => set.mock.submitted[1]);
      await view.getByText(prompt_id, { exact: true }).waitFor({ state: "attached" });

      await press(view, "New seed");
      expect(await view.getByRole("alert").textContent()).toContain("COMFYUI_MAX_SPEND_USD");
      expect(await view.getByRole("button", { name: "Go ahead" }).count()).toBe(0);
      expect(set.mock.submitted).toHaveLength(2);
    });
  });
});
