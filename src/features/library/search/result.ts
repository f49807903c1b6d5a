// One search result, for a reader and for a program.
import { clip, formatBytes, quote } from "../../../base/text.ts";
import type { Entry } from "./entry.ts";
import { isReady, type Verdict } from "./verdict.ts";

const COSTS = { local: "free", api: "paid", mixed: "paid", unknown: "cost unknown" };

export function describeLack({ missingTypes, missingModels, faults }: Verdict, bytes?: number): string {
  const some = (names: string[], kind: string): string =>
    names.length > 2 ? `${names.length} ${kind}s` : names.map((name) => `${kind} ${quote(name, 60)}`).join(", ");
  const size = missingModels.length && bytes ? ` (its models total ${formatBytes(bytes)})` : "";
  const lacks = [some(missingTypes, "node type"), some(missingModels, "model") + size].filter(Boolean);
  return lacks.length ? `lacks ${lacks.join(", ")}` : `would fail: ${clip(faults[0] ?? "", 120)}`;
}

export function resultLine(entry: Entry, verdict?: Verdict): string {
  const { ref, origin, title, tasks, bytes, hosted } = entry;
  const isTitled = origin === "template" || origin === "pack" || origin === "basic";
  const files = Array.from(Map.groupBy(verdict?.media ?? [], String), ([kind, { length }]) =>
    length > 1 ? `${length} ${kind}s` : kind,
  );
  const facts = [
    tasks[0] && clip(tasks[0], 30),
    files.length && `takes ${files.join(" + ")}`,
    verdict?.price ? `paid, ${verdict.price}` : hosted ? COSTS.api : verdict && COSTS[verdict.runtime],
    verdict && (verdict.runnable ? "runs now" : describeLack(verdict, bytes)),
    // Keys matter once a workflow can be run as it is.
    isReady(verdict) && verdict?.keys.length && `keys: ${verdict.keys.join(" ")}`,
  ];
  return `${ref}${isTitled ? ` ${quote(title, 60)}` : ""}: ${facts.filter(Boolean).join("; ")}`;
}

export function resultData({ ref, origin, title, tasks, bytes }: Entry, verdict?: Verdict): object {
  return {
    workflow_ref: ref,
    origin,
    title,
    tasks,
    model_bytes: bytes,
    ...(verdict && {
      format: verdict.format,
      runnable: verdict.runnable,
      runtime: verdict.runtime,
      price: verdict.price,
      takes: verdict.media,
      override_keys: verdict.keys,
      missing_nodes: verdict.missingTypes,
      missing_models: verdict.missingModels,
      faults: verdict.faults,
    }),
  };
}
