// The compiled program against the real editor. Starting one takes a while, so all scenarios share it.
import { afterAll, beforeAll, beforeEach } from "bun:test";
import { connect, scratchEnv } from "../../support/easel.ts";
import { FRONTENDS, hasEditor, openEditor, TOKEN } from "../../support/editor.ts";
import { describeIf } from "../../support/needs.ts";
import { asking } from "./asking.ts";
import { editing } from "./editing.ts";
import { installPack, SCRIPTS } from "./pack.ts";
import { running } from "./running.ts";
import { seeing } from "./seeing.ts";
import { Stage } from "./stage.ts";
import { switching } from "./switching.ts";

for (const version of FRONTENDS) {
  for (const vue of [false, true]) {
    const describeEditor = describeIf(hasEditor(version), `Chromium and frontend ${version}`);
    describeEditor(`frontend ${version}, ${vue ? "Vue" : "classic"} nodes`, () => {
      const stage = new Stage();
      beforeAll(async () => {
        Object.assign(
          stage,
          { vue, version },
          await openEditor(version, { vue, scripts: SCRIPTS, prepare: installPack }),
        );
      }, 180_000);
      afterAll(() => stage.close?.());
      beforeEach(async () => {
        stage.env = scratchEnv(stage.mock.url, { COMFYUI_BRIDGE_TOKEN: TOKEN });
        stage.call = (await connect(stage.env)).call;
        await stage.reset();
      });
      for (const scenarios of [editing, running, asking, seeing, switching]) scenarios(stage);
    });
  }
}
