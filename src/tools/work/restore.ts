// env_checkpoint's task: restoring a checkpoint.
import { lines, listSome } from "../../base/text.ts";
import { describeChanges } from "../../features/install/python/rules.ts";
import { restore } from "../../features/install/restore.ts";
import { describeEffect } from "../wording/install.ts";
import { wordStart } from "../wording/process.ts";
import { bulleted, describeFixed, describeUnrestored } from "../wording/restore.ts";
import { defineTask } from "./tasks.ts";

export default defineTask({
  name: "restore",
  tool: "env_checkpoint",
  idArgument: "task",
  perform: restore,
  word(restored, context) {
    const { target, before, packages, relation, started, startError } = restored;
    const [packs, failed] = [restored.fixed.map(describeFixed), describeUnrestored(restored)];
    // ComfyUI may have been restarted from another process.
    context.comfy.catalogue.forget();
    return {
      text: lines(
        `Restored ${target}${failed.length ? " in part" : ""}. To undo it, restore ${before}.`,
        `Packs: ${listSome(packs, 12, "; ") || "no change"}.`,
        `Packages: ${describeChanges(packages)}.`,
        bulleted("Not put back:", failed),
        started ? wordStart(started, context).text : (startError ?? describeEffect(relation, context)),
      ),
      data: { changed: true, checkpoint: before, packages, packs, failed },
      isError: failed.length > 0 || startError !== undefined,
    };
  },
});
