// A start of ComfyUI that outlasts its call, so that it can be waited for and cancelled like any other work.
import { finishStarting } from "../../features/install/process/control.ts";
import { wordStart } from "../wording/process.ts";
import { defineTask } from "./tasks.ts";

export default defineTask({
  name: "start",
  tool: "wait_for_workflow",
  idArgument: "prompt_id",
  perform: finishStarting,
  word(started, context) {
    const { text, data } = wordStart(started, context);
    // For a task, `running` would mean that it has not ended.
    return started.state === "starting" ? { text, data } : { text, data: { ...data, state: "done" } };
  },
});
