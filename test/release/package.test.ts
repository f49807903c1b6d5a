// Installed outside the checkout as a package. Its dependencies come from the registry, so only CI does this unasked.
import { expect } from "bun:test";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { $ } from "bun";
import { PAGE } from "../../scripts/gallery.ts";
import { startGallery } from "../gallery/support.ts";
import { command, mockComfy, scratchEnv } from "../support/easel.ts";
import { describeIf, testUnlessWindows } from "../support/needs.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const ROOT = join(import.meta.dir, "../..");

const SOURCES = {
  async "a packed tarball"() {
    const folder = scratch();
    await $`npm pack --silent --pack-destination ${folder}`.cwd(ROOT).quiet();
    return join(folder, readdirSync(folder)[0]);
  },
  async "a git URL"() {
    const folder = scratch();
    for (const name of ["package.json", "bunfig.toml", "scripts", "src"]) {
      cpSync(join(ROOT, name), join(folder, name), { recursive: true });
    }
    await $`git init -q && git add . && git -c user.name=test -c user.email=test@example.org commit -qm test`.cwd(
      folder,
    );
    return `git+${pathToFileURL(folder)}`;
  },
};

describeIf(process.env.CI && Bun.which("npm") && Bun.which("git"), "npm, git and CI=true")("the package", () => {
  testUnlessWindows("scripts").each(Object.keys(SOURCES))(
    "installed from %s, runs demo, opens the gallery and ignores the working directory's files",
    async (from) => {
      const prefix = scratch();
      await $`npm install --prefix ${prefix} --prefer-offline --no-audit --no-fund ${await SOURCES[from]()}`.quiet();
      const env = scratchEnv();
      const work = env.MCP_WORKSPACE_DIR;
      writeFileSync(join(work, ".env"), "COMFYUI_OUTPUT_DIR=elsewhere\n");
      writeFileSync(join(work, "bunfig.toml"), 'preload = ["./preload.js"]\n');
      writeFileSync(join(work, "preload.js"), "process.exit(9);\n");

      const program = [Bun.which("comfy-easel", { PATH: join(prefix, "node_modules/.bin") })];
      expect(await command(["demo"], env, { program })).toMatchObject({ code: 0, stderr: "" });
      expect(readdirSync(join(work, "comfyui"), { recursive: true })).toContainEqual(expect.stringMatching(/\.png$/));

      const mock = await mockComfy();
      const browser = join(work, "browser.sh");
      writeFileSync(browser, '#!/bin/sh\nprintf %s "$1" > "$0.opened"\n', { mode: 0o755 });
      const served = { ...env, COMFYUI_SERVER_URL: mock.url, BROWSER: browser };
      const ran = await command(["run", "text-to-image", "--json"], served, { program });
      const { prompt_id, image_refs } = JSON.parse(ran.stdout);
      const { url } = await startGallery(served, program, []);
      await until(() => existsSync(`${browser}.opened`) && readFileSync(`${browser}.opened`, "utf8") === url);
      expect(await (await fetch(url)).text()).toBe(readFileSync(PAGE, "utf8"));
      const picture = await fetch(url.replace("/?", `/media/${prompt_id}/0?`));
      expect(Buffer.from(await picture.arrayBuffer())).toEqual(readFileSync(image_refs[0].path));
    },
    300_000,
  );
});
