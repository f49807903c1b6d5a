// One thing that a plan covers, and how it ended.
import { explain } from "../../base/errors.ts";
import { clip } from "../../base/text.ts";

export interface Item {
  kind: "pack" | "model" | "package";
  name: string;
  /** `planned` until it is carried out. `unresolved` is what the user has to see to. */
  state: "planned" | "installed" | "present" | "failed" | "unresolved";
  detail?: string;
  size?: number;
}

/** One item's failure does not stop the others. Cancelling does. */
export function fail(item: Item, error: unknown, signal: AbortSignal): undefined {
  signal.throwIfAborted();
  Object.assign(item, { state: "failed", detail: explain(error) });
}

export function describeItem({ kind, name, state, detail }: Item): string {
  const word = { planned: "", installed: "installed ", present: "", failed: "FAILED ", unresolved: "UNRESOLVED " }[
    state
  ];
  return `- ${word}${kind} ${name}${detail ? `: ${clip(detail, 600)}` : ""}`;
}
