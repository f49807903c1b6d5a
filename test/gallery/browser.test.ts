// What only the browser has: the whole history, its address, and the clipboard.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { Ledger } from "../../src/services/store/ledger.ts";
import { connect, easel } from "../support/easel.ts";
import { CHROMIUM } from "../support/editor.ts";
import { describeIf } from "../support/needs.ts";
import { until } from "../support/until.ts";
import { decoded, idOf, node, press, small, stage, startGallery, tabs } from "./support.ts";

describeIf(CHROMIUM, "Chromium")("the gallery in a browser", () => {
  const newTab = tabs();
  const captions = (page) => page.locator("button .caption").allTextContents();
  const shows = (page, wanted) => until(async () => `${await captions(page)}` === `${wanted}`);

  test("by the keyboard alone: search, open, step, star, and back", async () => {
    const { env, call } = await stage();
    const [{ url, stop }, page] = await Promise.all([startGallery(env), newTab()]);
    await page.goto(url);
    await page.getByText("Nothing here yet").waitFor();
    for (const positive_prompt of ["a red fox", "an owl", "a grey fox"])
      await call("workflow_run", small({ positive_prompt }));
    await shows(page, ["a grey fox", "an owl", "a red fox"]);
    await decoded(page, ".card img", 3);

    await page.keyboard.type("/fox");
    await shows(page, ["a grey fox", "a red fox"]);
    await page.locator("button.card").first().focus();
    for (const key of ["ArrowRight", "Enter"]) await page.keyboard.press(key);
    await page.locator(".prompt", { hasText: "a red fox" }).waitFor();
    await page.keyboard.press("ArrowLeft");
    await page.locator(".prompt", { hasText: "a grey fox" }).waitFor();
    await page.keyboard.press("s");
    await page.getByRole("button", { name: "Star", pressed: true }).waitFor();
    await page.keyboard.press("Escape");
    await page.locator(".card:focus", { hasText: "a grey fox" }).getByLabel("Starred").waitFor();

    await page.getByRole("button", { name: "Starred", exact: true }).press("Enter");
    await shows(page, ["a grey fox"]);
    await page.goBack();
    await shows(page, ["a grey fox", "a red fox"]);
    await page.getByRole("searchbox").fill("walrus");
    await page.getByText("Nothing matches").waitFor();
    await stop();
    await page.getByRole("searchbox").fill("owl");
    await page.getByText("The gallery does not answer").waitFor();
  });

  test("a long history holds few cards and misses none, and reload and Back keep the place", async () => {
    const { mock, env } = await stage();
    const ledger = new Ledger((await easel(mock.url, env)).context);
    ledger.database.transaction(() => {
      for (let index = 0; index < 500; index++) {
        const run = {
          id: crypto.randomUUID(),
          state: "queued",
          server: "elsewhere",
          request: {},
          createdAt: 1e12 - index,
        };
        ledger.add(run, { prompt: { 1: node("CLIPTextEncode", { text: `${index}` }) } });
        ledger.end(run.id, "succeeded");
      }
    });
    const page = await newTab();
    await page.goto((await startGallery(env)).url);
    const seen = new Set();
    await until(async () => {
      const shown = await page.locator(".caption").allTextContents();
      if (shown.length === 0 || shown.includes("")) return false;
      for (const caption of shown) seen.add(Number(caption));
      expect(shown.length).toBeLessThan(60);
      return (
        seen.has(499) ||
        page
          .locator("button.card")
          .last()
          .evaluate((card) => void card.scrollIntoView({ block: "end" }))
      );
    });
    expect([...seen]).toEqual(Array.from({ length: 500 }, (_, index) => index));

    await page.locator(".scroller").evaluate((box) => box.scrollTo(0, 12_345));
    const card = page.getByTitle("305", { exact: true });
    const { y } = await card.boundingBox();
    await page.reload();
    expect((await card.boundingBox()).y).toBeCloseTo(y, -1);
    await card.click();
    await page.locator(".prompt").waitFor();
    await page.reload();
    expect(await page.locator(".prompt").textContent()).toBe("305");
    await page.goBack();
    expect((await card.boundingBox()).y).toBeCloseTo(y, -1);
  });

  test("Save downloads the original, and This one reaches the clipboard and a terminal client", async () => {
    const { mock, env, call } = await stage();
    const id = idOf(await call("workflow_run", small()));
    const page = await newTab({ permissions: ["clipboard-read", "clipboard-write"] });
    await page.goto(`${(await startGallery(env)).url}#id=${id}`);
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save")]);
    const original = await fetch(`${mock.url}/view?filename=${download.suggestedFilename()}`);
    expect(readFileSync(await download.path())).toEqual(Buffer.from(await original.bytes()));
    await press(page, "This one");
    await page.getByText("Copied").waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(`This one: run:${id}`);

    const terminal = await connect(env);
    await until(async () => (await terminal.call("show_output")).text.includes(`the user said: This one: run:${id}`));
    expect((await terminal.call("show_output")).text).not.toContain("the user said");
  });
});
