// ComfyUI's real editor in Chromium, served by the mock with the bridge.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { bridgePlugin } from "../../src/mock/bridge.ts";
import { frontendPlugin } from "../../src/mock/frontend.ts";
import { startMock } from "../../src/mock/index.ts";
import { later } from "./scratch.ts";
import { until } from "./until.ts";

export const TOKEN = "bridge-token-of-the-tests";
export const FRONTENDS = ["1.49.6", "1.62.3"];
export const CHROMIUM = Bun.which("chromium");
/** Nothing leaves the machine, and there is no GPU to draw with. */
export const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-background-networking",
  "--disable-component-update",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

export const BROWSERS = {
  chromium: {
    name: "Chromium",
    path: CHROMIUM,
    launch: (executablePath) => chromium.launch({ executablePath, args: CHROMIUM_FLAGS }),
  },
  firefox: {
    name: "Firefox",
    path: Bun.which("firefox-esr") ?? Bun.which("firefox"),
    async launch(executablePath) {
      // Later Playwrights open each page with a WebDriver BiDi command that Firefox 153 does not have.
      const { firefox } = await import("playwright-firefox-bidi");
      // This channel drives an ordinary build. No name resolves, as for Chromium.
      return firefox.launch({
        channel: "moz-firefox",
        executablePath,
        firefoxUserPrefs: { "network.dns.disabled": true },
      });
    },
  },
};

export const frontendFolder = (version) =>
  join(process.env.EASEL_FRONTENDS ?? join(import.meta.dir, "../../.cache/frontends"), version);

export const hasEditor = (version, browser = "chromium") =>
  Boolean(BROWSERS[browser].path) && existsSync(frontendFolder(version));

/** `scripts` are other node packs' page scripts, by path. */
async function serveEditor(version, { vue = false, scripts = {}, prepare = () => {} } = {}) {
  const { Hono } = await import("hono");
  const bridge = { token: TOKEN };
  const packs = (server) => {
    server.extensions.push(...Object.keys(scripts));
    const routes = new Hono();
    for (const [path, text] of Object.entries(scripts))
      routes.get(path, () => new Response(text, { headers: { "content-type": "text/javascript" } }));
    return routes;
  };
  const frontend = await frontendPlugin(frontendFolder(version), { "Comfy.VueNodes.Enabled": vue });
  const mock = await startMock({ plugins: [await bridgePlugin(bridge), packs, frontend] });
  prepare(mock);
  async function tabs() {
    const response = await fetch(`${mock.url}/comfy_easel/status`, { headers: { "x-easel-token": TOKEN } });
    return (await response.json()).tabs.map(({ name }) => name);
  }
  return { mock, bridge, tabs };
}

export async function openEditor(version, options) {
  const served = await serveEditor(version, options);
  const { launch, path } = BROWSERS[options?.browser ?? "chromium"];
  const browser = await launch(path);
  async function newTab() {
    const before = await served.tabs();
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    await page.goto(served.mock.url);
    const name = await until(async () => (await served.tabs()).find((tab) => !before.includes(tab)));
    return { page, name };
  }
  async function close() {
    await browser.close();
    await served.mock.close();
  }
  return { ...served, ...(await newTab()), newTab, close };
}

/** A page with the editor of a real ComfyUI, which closes with the test. */
export async function openRealEditor(url) {
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu"] });
  later(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 640, height: 480 } });
  await page.route(
    ({ origin }) => origin !== new URL(url).origin,
    (route) => route.abort(),
  );
  await page.goto(url);
  await page.waitForFunction(() => window.app?.extensionManager?.workflow?.activeWorkflow, null, { timeout: 90_000 });
  return page;
}
