// What the Run button of a real ComfyUI's editor sends, seen in an ordinary page with none of our scripts in it.
import { chromium } from "playwright-core";
import { CHROMIUM, CHROMIUM_FLAGS } from "./editor.ts";

/** Runs in the page. False if the workflow did not open. */
async function load(text) {
  const store = window.app.extensionManager.workflow;
  const previous = store.activeWorkflow;
  await window.app.loadGraphData(JSON.parse(text), true, true, null, { skipAssetScans: true, silentAssetErrors: true });
  await new Promise((resolve) => setTimeout(resolve, 750));
  if (store.activeWorkflow === previous) return false;
  await store.closeWorkflow(previous);
  window.app.canvas.draw(true, true);
  return true;
}

/** No request that writes reaches the server. */
export async function runButtonOf(url) {
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: CHROMIUM_FLAGS });
  let page = null;

  async function open() {
    page = await browser.newPage({ viewport: { width: 640, height: 480 } });
    await page.route(
      ({ pathname }) => !/\.(js|css)$/.test(pathname),
      (route) => (route.request().method() === "GET" ? route.continue() : route.fulfill({ json: {} })),
    );
    await page.goto(url, { timeout: 120_000 });
    const isReady = () => window.app?.vueAppReady && window.app.extensionManager?.workflow?.activeWorkflow;
    await page.waitForFunction(isReady, null, { timeout: 120_000 });
    await page.evaluate(() => window.app.canvas.stopRendering());
  }

  async function forgetPage() {
    await page?.close();
    page = null;
  }

  /** Undefined if the workflow does not open, or Run sends nothing. */
  async function press(text) {
    if (!page) await open();
    const isPrompt = (request) => request.method() === "POST" && request.url().endsWith("/prompt");
    const run = () => void window.app.extensionManager.command.execute("Comfy.QueuePrompt");
    try {
      if (await page.evaluate(load, text)) {
        const [request] = await Promise.all([page.waitForRequest(isPrompt, { timeout: 8000 }), page.evaluate(run)]);
        return request.postDataJSON().prompt;
      }
    } catch {}
    await forgetPage();
  }

  return { press, forgetPage, close: () => browser.close() };
}
