// How a run went. ComfyUI calls a job a success that left something out, or gave nothing.
import type { Run, RunState } from "../../services/store/run.ts";
import { unsavedFiles } from "./collect.ts";
import { mayBeHarmless, shortfallsOf } from "./findings.ts";

export type RunStatus = RunState | "unsaved" | "incomplete" | "empty" | "dropped" | "unknown";

/** Files alone do not show that a job succeeded: it may have saved a draft and then failed. */
export function runStatusOf(run: Run): RunStatus {
  if (run.state === "lost") return run.files.length > 0 ? "unknown" : "dropped";
  if (run.state !== "succeeded") return run.state;
  if (unsavedFiles(run).length > 0) return "unsaved";
  if (run.files.length === 0 && !run.outcome.texts?.length) return "empty";
  return shortfallsOf(run).length > 0 ? "incomplete" : "succeeded";
}

/** Many LoRAs that work have a few keys that a model lacks, which should not stop a whole batch. */
export function isUsable(run: Run): boolean {
  const status = runStatusOf(run);
  return status === "succeeded" || (status === "incomplete" && shortfallsOf(run).every(mayBeHarmless));
}
