// One thing that a plan covers, and how it ended.
import { explain } from "../../base/errors.ts";
import { Unreachable } from "../../base/net/errors.ts";
import type { Caveats } from "../../services/hubs/registry.ts";
import type { RolledBack } from "../install/install.ts";
import type { Fetched } from "../models/download/fetch.ts";
import type { Place } from "../models/download/place.ts";
import type { NodePackNeed } from "../needs/node-packs.ts";
import type { Candidate } from "./candidates.ts";

/** What there is to know about an item besides its state. */
export type Detail =
  /** `isUnreachable`: its host did not answer, or may not be asked. That says nothing about the item itself. */
  | { kind: "error"; message: string; isUnreachable?: boolean }
  | { kind: "manual_package" }
  /** `release` is what Manager is asked for: a version, `latest`, or `newest_commit`. */
  | { kind: "node_pack"; need: NodePackNeed; release?: string; caveats?: Caveats }
  | { kind: "manual_node_pack"; need: NodePackNeed; cause: "not_in_registry" | "not_listed" | "no_installer" }
  | { kind: "rolled_back"; result: RolledBack }
  | { kind: "absent_after_install"; from: "disk" | "manager" }
  | { kind: "awaits_restart" }
  | { kind: "no_link"; candidates: Candidate[] }
  /** `isOnDisk`: Manager unpacked it before the failure, and leaves it there. */
  | { kind: "manager_complaint"; complaint: string; isOnDisk: boolean }
  /** `why` is absent where there is neither a folder to write to nor a Manager. */
  | { kind: "manual_model"; place: Place; url: string; why?: string }
  /** The host and the repository, which are what the person has to trust. */
  | { kind: "download"; source: string }
  | { kind: "fetched"; fetched: Fetched };

export interface Item {
  /** `pack` is a node pack: the name is public. */
  kind: "pack" | "model" | "package";
  name: string;
  /** `planned` until it is carried out. `unresolved` is what the user has to see to. */
  state: "planned" | "installed" | "present" | "failed" | "unresolved";
  detail?: Detail;
  size?: number;
}

export function mark(item: Item, state: Item["state"], detail: Detail): undefined {
  item.state = state;
  item.detail = detail;
}

/** One item's failure does not stop the others. Cancelling does. */
export function fail(item: Item, error: unknown, signal: AbortSignal): undefined {
  signal.throwIfAborted();
  mark(item, "failed", { kind: "error", message: explain(error), isUnreachable: error instanceof Unreachable });
}
