// The compiled program against the real editor. Starting one takes a while, so all scenarios share it.
import { afterAll, beforeAll, beforeEach } from "bun:test";
import { connect, scratchEnv } from "../../support/easel.ts";
import { BROWSERS, FRONTENDS, hasEditor, openEditor, TOKEN } from "../../support/editor.ts";
import { describeIf } from "../../support/needs.ts";
import { asking } from "./asking.ts";
import { editing } from "./editing.ts";
import { interleaving } from "./interleaving.ts";
import { installPack, SCRIPTS } from "./pack.ts";
import { Person } from "./person.ts";
import { running } from "./running.ts";
import { seeing } from "./seeing.ts";
import { sharing } from "./sharing.ts";
import { Stage } from "./stage.ts";
import { switching } from "./switching.ts";

/** `EASEL_BROWSER=firefox` runs the same scenarios there. */
const browser = process.env.EASEL_BROWSER ?? "chromium";
const SETUPS = FRONTENDS.flatMap((version) => [false, true].map((vue) => ({ version, vue, browser })));

for (const [index, setup] of SETUPS.entries()) {
  const { version, vue } = setup;
  const describeEditor = describeIf(hasEditor(version, browser), `${BROWSERS[browser].name} and frontend ${version}`);
  describeEditor(`frontend ${version}, ${vue ? "Vue" : "classic"} nodes`, () => {
    const stage = Object.assign(new Stage(), setup);
    beforeAll(async () => {
      Object.assign(stage, await openEditor(version, { vue, browser, scripts: SCRIPTS, prepare: installPack }));
      stage.person = new Person(stage);
    }, 180_000);
    afterAll(() => stage.close?.());
    beforeEach(async () => {
      stage.env = scratchEnv(stage.mock.url, { COMFYUI_BRIDGE_TOKEN: TOKEN });
      const [{ call }] = await Promise.all([connect(stage.env), stage.reset()]);
      stage.call = call;
    });
    for (const scenarios of [editing, sharing, running, asking, seeing, switching]) scenarios(stage);
    interleaving(stage, Number(process.env.EASEL_SEED ?? 1) + index);
  });
}
