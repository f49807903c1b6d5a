// The executable, a mock ComfyUI and Chromium, with the gallery's page shown by either of its hosts.
import { afterAll, expect } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { APPS, showCall } from "../support/chat.ts";
import { binary, connect, mockComfy, scratchEnv } from "../support/easel.ts";
import { CHROMIUM, CHROMIUM_FLAGS } from "../support/editor.ts";
import { later } from "../support/scratch.ts";

export const node = (class_type, inputs) => ({ class_type, inputs });
export const idOf = (result) => result._meta["comfy-easel/outcome"].id;
export const SMALL = { workflow_ref: "template:default", overrides: { width: 96, height: 64, seed: 7, steps: 4 } };
export const small = (overrides) => ({ ...SMALL, overrides: { ...SMALL.overrides, ...overrides } });

/** Starts `comfy-easel gallery`, and gives the address that it prints. */
export async function startGallery(env, program = [binary()], args = ["--no-open"]) {
  const child = Bun.spawn([...program, "gallery", ...args], { env, cwd: env.MCP_WORKSPACE_DIR });
  const stop = () => {
    child.kill();
    return child.exited;
  };
  later(stop);
  const said = new TextDecoder().decode((await child.stdout.getReader().read()).value);
  return { url: /http\S+/.exec(said)[0], stop };
}

export async function stage({ mockOptions, more, existing } = {}) {
  const mock = existing ?? (await mockComfy(mockOptions));
  const env = scratchEnv(mock.url, more);
  const put = (name, content) => {
    writeFileSync(join(env.MCP_WORKSPACE_DIR, name), Buffer.isBuffer(content) ? content : JSON.stringify(content));
    return name;
  };
  /** The inputs of a class in the prompt that the server received last. */
  const sent = (type) => Object.values(mock.submitted.at(-1).prompt).find((each) => each.class_type === type).inputs;
  return { mock, env, put, sent, ...(await connect(env, { capabilities: APPS })) };
}

/** Gives a function that opens a tab. A script error or a violation of the content policy there fails the test. */
export function tabs() {
  let browser = null;
  afterAll(async () => (await browser)?.close());
  return async (options) => {
    browser ??= chromium.launch({ executablePath: CHROMIUM, args: CHROMIUM_FLAGS });
    const page = await (await browser).newPage({ viewport: { width: 900, height: 760 }, ...options });

    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    await page.exposeFunction("violated", (what) => faults.push(what));
    await page.addInitScript(
      `addEventListener("securitypolicyviolation", (event) => violated(event.violatedDirective))`,
    );
    later(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    return page;
  };
}

/** Each makes a call as the assistant would, and gives the view of its result. */
export const HOSTS = {
  chat: (page, { client }, args) => showCall(page, client, "comfyui_workflow_run", args),
  async browser(page, { env, call }, args) {
    const [{ url }, result] = await Promise.all([startGallery(env), call("workflow_run", { ...args, await: false })]);
    await page.goto(`${url}#id=${idOf(result)}`);
    return { view: page };
  },
};

export const press = (view, name) => view.getByRole("button", { name }).first().click();

/** Waits until `count` pictures under `selector` have decoded, and gives their sizes. */
export async function decoded(view, selector, count = 1) {
  const sizes = await view.waitForFunction(
    ([selector, count]) => {
      const images = [...document.querySelectorAll(selector)].filter((image) => image.naturalWidth);
      return images.length === count && images.map((image) => `${image.naturalWidth}x${image.naturalHeight}`);
    },
    [selector, count],
  );
  return sizes.jsonValue();
}
