// The gallery in Chromium: how soon a result shows, and what scrolling through 100,000 costs in memory.
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { chromium, type Frame, type Page } from "playwright-core";
import { poll } from "../../src/base/async.ts";
import { paint } from "../../src/mock/media/paint.ts";
import { encodePng } from "../../src/mock/media/png.ts";
import { APPS, showCall } from "../../test/support/chat.ts";
import { PAGE } from "../gallery.ts";
import { fillHistory } from "./support/history.ts";
import { head, mebibytes, median, row } from "./support/measure.ts";
import { EXECUTABLE, freshHome, listening } from "./support/stage.ts";

const RUNS = Number(process.env.EASEL_HISTORY ?? 100_000);
const ROUNDS = 7;
/** Notes when the first picture of the result has loaded. */
const WATCH = `document.addEventListener("load", ({ target }) => {
  if (target.matches?.(".frame img")) window.shownAt ??= Date.now();
}, true)`;

const executablePath = Bun.which("chromium");
if (!executablePath) throw new Error("This part needs chromium on PATH.");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
const COMFYUI_SERVER_URL = (await listening([EXECUTABLE, "mock"], freshHome())).url;

async function newPage(): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(300_000);
  await page.addInitScript(WATCH);
  return page;
}

const shownAt = async (view: Frame | Page): Promise<number> =>
  Number(await poll(() => view.evaluate("window.shownAt"), { everyMs: 200, timeoutMs: 300_000 }));

/** From the run's end in the ledger, when its file has not yet been fetched, to the picture on the page. */
async function firstPicture(side: number): Promise<void> {
  const env = freshHome({ COMFYUI_SERVER_URL, COMFYUI_STATE_DIR: freshHome().HOME });
  const { state } = await fillHistory(env, 0);
  const endedAt = (): number => state.database.get<{ at: number }>("SELECT max(ended_at) at FROM runs")?.at ?? 0;
  const client = new Client({ name: "bench", version: "0" }, { capabilities: APPS });
  await client.connect(new StdioClientTransport({ command: EXECUTABLE, env, cwd: env.PWD }));
  const { url, child } = await listening([EXECUTABLE, "gallery", "--no-open"], env);
  const [inChat, inBrowser]: [number[], number[]] = [[], []];
  for (let seed = 0; seed < ROUNDS; seed++) {
    const page = await newPage();
    const args = { workflow_ref: "template:default", overrides: { width: side, height: side, seed } };
    const { view, result } = await showCall(page, client, "comfyui_workflow_run", args);
    inChat.push((await shownAt(view)) - endedAt());
    await result;
    await page.goto(`${url}#id=last`);
    await shownAt(page);
    await page.evaluate("window.shownAt = undefined");
    await page.getByRole("button", { name: "New seed" }).click();
    inBrowser.push((await shownAt(page)) - endedAt());
    await page.close();
  }
  row(`${side} × ${side}`, median(inChat), median(inBrowser));
  child.kill();
  await client.close();
}

async function scrolling(): Promise<void> {
  const env = freshHome({ COMFYUI_SERVER_URL, COMFYUI_STATE_DIR: freshHome().HOME });
  const picture = join(env.HOME, "picture.png");
  writeFileSync(picture, encodePng([paint("", "bench", 256, 256)]));
  await fillHistory(env, RUNS, picture);
  const { url, child } = await listening([EXECUTABLE, "gallery", "--no-open"], env);
  const body = JSON.stringify({ name: "comfyui_gallery", arguments: { action: "search", with: { query: "" } } });
  const search = async (): Promise<string> =>
    (await fetch(url.replace("/?", "/call?"), { method: "POST", body })).text();
  await poll(async () => (await search()).includes('"isComplete":true'), { everyMs: 0 });
  const page = await newPage();
  const devTools = await page.context().newCDPSession(page);
  await page.goto(url);
  // To the end of what is known, which asks for the next page. Gives how many results are known then.
  const jump = `new Promise((done) => {
    const [box, grid] = [document.querySelector(".scroller"), document.querySelector(".grid")];
    const known = () => Math.round(box.scrollHeight / (grid.firstChild.getBoundingClientRect().height + 12)) * grid.style.getPropertyValue("--columns");
    const before = box.scrollHeight;
    box.scrollTop = before;
    const look = () => (box.scrollHeight === before && known() < ${RUNS * 0.99} ? setTimeout(look) : done(known()));
    look();
  })`;
  await page.locator(".card img").first().waitFor();
  let known = 0;
  for (const share of [0, 0.2, 0.4, 0.6, 0.8, 0.99]) {
    while (known < RUNS * share) known = Number(await page.evaluate(jump));
    await devTools.send("HeapProfiler.collectGarbage");
    const { usedSize } = await devTools.send("Runtime.getHeapUsage");
    const { nodes } = await devTools.send("Memory.getDOMCounters");
    row(known, usedSize / 2 ** 20, nodes, mebibytes(child.pid));
  }
}

head("Gallery", "kB");
row("The page", statSync(PAGE).size / 1000);
head("From a run's end to its picture", "Chat, ms", "Browser, ms");
for (const side of [512, 1024, 2048]) await firstPicture(side);
head("Results scrolled past", "Page's heap, MiB", "Its nodes", "Server, MiB");
await scrolling();
await browser.close();
process.exit();
