import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { hiddenEditorOf } from "../../src/services/editor/index.ts";
import { servedScripts } from "../../src/services/editor/scripts.ts";
import { binary, command, easel, scratchEnv } from "../support/easel.ts";
import { CHROMIUM, FRONTENDS, hasEditor } from "../support/editor.ts";
import { describeIf } from "../support/needs.ts";
import { later, scratch } from "../support/scratch.ts";
import { chainOf, saved, serveScriptedPacks } from "../support/scripted-packs.ts";
import { until } from "../support/until.ts";

const [VERSION] = FRONTENDS;
const DENO = Bun.which("deno");
const SLOW = 240_000;

/** The processes whose command line has this text: a browser and its helpers all name their profile. */
function processesWith(text) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(text);
    } catch {
      return false;
    }
  });
}

async function setUp() {
  const { mock } = await serveScriptedPacks(VERSION);
  later(() => mock.close());
  const temp = scratch();
  const env = scratchEnv(mock.url, { COMFYUI_BROWSER: CHROMIUM, TMPDIR: temp });
  const profiles = () => readdirSync(temp).filter((name) => name.startsWith("comfy-easel-editor-"));
  return { mock, env, temp, profiles, workflow: saved(env.MCP_WORKSPACE_DIR, chainOf(["Shouts", "quiet"])) };
}

const isPossible = hasEditor(VERSION) && process.platform === "linux";

describeIf(isPossible, `Linux, Chromium and frontend ${VERSION}`)("the hidden editor's browser", () => {
  test(
    "ends when we are killed; the next one removes its profile, converts, and leaves nothing",
    async () => {
      const { mock, env, temp, profiles, workflow } = await setUp();
      const child = Bun.spawn([binary(), "convert", workflow], { env, stdout: "ignore" });
      await until(() => mock.requests.some(({ path }) => path.startsWith("/assets/")), SLOW);
      expect(processesWith(`${temp}/comfy-easel-editor-`).length).toBeGreaterThan(0);
      child.kill("SIGKILL");
      await child.exited;
      await until(() => processesWith(`${temp}/comfy-easel-editor-`).length === 0, SLOW);

      const { stdout, code } = await command(["convert", workflow], env);
      expect([code, JSON.parse(stdout)[1].inputs.text, profiles()]).toEqual([0, "QUIET", []]);
    },
    SLOW,
  );

  test(
    "closes when it is idle",
    async () => {
      const { env } = await setUp();
      const user = await easel(env.COMFYUI_SERVER_URL, env);
      const ours = () => processesWith(`comfy-easel-editor-${process.pid}-`);
      const before = ours();
      await hiddenEditorOf(user.context, { idleMs: 500, startMs: SLOW }).start(await servedScripts(user.context));
      const started = ours().filter((pid) => !before.includes(pid));
      expect(started.length).toBeGreaterThan(0);
      await until(() => !ours().some((pid) => started.includes(pid)), SLOW);
    },
    SLOW,
  );
});

describeIf(isPossible && DENO, `Deno, Chromium and frontend ${VERSION}`)("the hidden editor on Deno", () => {
  test(
    "runs a pack's script",
    async () => {
      const { mock, env, profiles, workflow } = await setUp();
      const program = [DENO, "run", "-A", join(import.meta.dir, "../../src/main.ts")];
      const { stderr } = await command(["run", workflow], env, { program });
      expect([mock.submitted[0]?.prompt[1].inputs.text ?? stderr, profiles()]).toEqual(["QUIET", []]);
    },
    SLOW,
  );
});
