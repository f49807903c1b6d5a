// A tab that is really hidden, which it never is under Playwright. The program starts this browser itself.

import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { binary, connect, scratchEnv } from "../../support/easel.ts";
import { CHROMIUM, CHROMIUM_FLAGS, FRONTENDS, frontendFolder, hasEditor } from "../../support/editor.ts";
import { describeIf } from "../../support/needs.ts";
import { later, scratch } from "../../support/scratch.ts";
import { until } from "../../support/until.ts";

async function mockWithFrontend(version, env) {
  const mock = Bun.spawn([binary(), "mock", "--port", "0", "--frontend", frontendFolder(version)], { env });
  later(() => mock.kill());
  const { value } = await mock.stdout.getReader().read();
  return /http:\/\/[\d.:]+\d/.exec(new TextDecoder().decode(value))[0];
}

/** A program to put in BROWSER, and a way to put another tab in front of the one that it opens. */
function headlessBrowser() {
  const folder = scratch();
  const [program, pidFile] = [join(folder, "browser"), join(folder, "pid")];
  const flags = [
    "--headless",
    "--no-sandbox",
    "--remote-debugging-port=0",
    `--user-data-dir=${folder}`,
    "--window-size=1280,800",
    ...CHROMIUM_FLAGS,
  ];
  writeFileSync(program, `#!/bin/sh\necho $$ > '${pidFile}'\nexec '${CHROMIUM}' '${flags.join("' '")}' "$@"\n`, {
    mode: 0o755,
  });
  later(() => process.kill(-Number(readFileSync(pidFile, "utf8")), "SIGKILL"));
  async function cover() {
    const [port] = readFileSync(join(folder, "DevToolsActivePort"), "utf8").split("\n");
    await fetch(`http://127.0.0.1:${port}/json/new?about:blank`, { method: "PUT" });
  }
  return { program, cover };
}

for (const version of FRONTENDS) {
  describeIf(hasEditor(version), `Chromium and frontend ${version}`)(`background, frontend ${version}`, () => {
    test.each([false, true])(
      "every tool works in a hidden tab (Vue nodes: %p)",
      async (vue) => {
        const browser = headlessBrowser();
        const env = scratchEnv(undefined, { BROWSER: browser.program });
        const url = await mockWithFrontend(version, env);
        await fetch(`${url}/api/settings`, { method: "POST", body: JSON.stringify({ "Comfy.VueNodes.Enabled": vue }) });
        const { call } = await connect({ ...env, COMFYUI_SERVER_URL: url });
        async function ok(tool, args) {
          const reply = await call(tool, args);
          expect(reply.isError ? reply.text : "").toBe("");
          return reply;
        }
        const canvas = (action, args) => ok("canvas", { action, ...args });
        const edit = (operation) => ok("edit_workflow", { workflow_ref: "canvas:", operations: [operation] });
        const tabsSay = (words) => until(async () => (await call("canvas", { action: "tabs" })).text.includes(words));

        await canvas("open");
        await tabsSay("Workflows:");
        await browser.cover();
        await tabsSay("in the background");
        await canvas("load", { workflow_ref: "template:default/default", new_tab: true });
        await canvas("save", { name: "Hidden" });
        await ok("ask_user", { question: "Still there?", timeout: 0 });
        await edit({ op: "insert", node_class: "ImageInvert", source: "8", target: "9" });
        await edit({ op: "set", node: "3", values: { steps: 3 } });
        await edit({ op: "set", node: "3", values: { steps: 4 } });
        await edit({ op: "undo" });
        expect((await canvas("screenshot")).images[0].data.length).toBeGreaterThan(30_000);
        expect((await ok("workflow_run", { workflow_ref: "canvas:" })).images).toHaveLength(1);
        const [{ prompt }] = Object.values(await (await fetch(`${url}/history`)).json());
        expect(prompt[2][3].inputs.steps).toBe(3);
        expect(Object.values(prompt[2]).map((node) => node.class_type)).toContain("ImageInvert");

        const waiting = (await ok("ask_user", { question: "After a reload?", timeout: 0 })).text;
        await canvas("save", { overwrite: true });
        await canvas("reload");
        await tabsSay("Hidden");
        const [, question_id] = /question_id "(.+?)"/.exec(waiting);
        expect((await ok("ask_user", { question_id, timeout: 0 })).text).toBe(waiting);
      },
      240_000,
    );
  });
}
