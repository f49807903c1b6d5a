// One change to an install at a time, and a note of it that outlives a crash.

import { stat } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { withLock } from "../../base/lock.ts";
import type { State } from "../../services/store/state.ts";
import { keyOf } from "./locate.ts";
import { dropDraft } from "./node-pack/files.ts";
import { identify, type Member, stopTree, treeOf } from "./process/table.ts";
import { Installer } from "./python/installer.ts";
import type { Inventory } from "./python/inventory.ts";
import { finishCutInstall } from "./python/restore.ts";

const KIND = "unfinished-changes";

export interface Unfinished {
  title: string;
  /** Restoring this puts things right. */
  checkpoint: string;
  owner?: Member;
  since: number;
  /** What an installer was told to install. */
  pins?: string[];
  /** When the packages' folder had last changed before that. Unset once the installer has succeeded. */
  siteChanged?: number;
  installer?: Member;
}

/** A change that nobody is working on any more. */
export type Interrupted = Pick<Unfinished, "title" | "checkpoint">;

/** What any further change meets. */
export function refusalAfter({ title, checkpoint }: Interrupted): Refusal {
  return new Refusal(
    "conflict",
    `A change did not finish (${title}). Put it right with comfyui_env_checkpoint, action restore, id "${checkpoint}"; or delete that checkpoint to keep things as they are.`,
  );
}

/** The lock lies in the install, so it also holds against a server with another state folder. */
export function exclusively<T>(root: string, work: () => Promise<T>): Promise<T> {
  const busy = "Another comfy-easel call is changing this install. Try again when it has finished.";
  return withLock(join(root, ".comfy-easel"), work, { busy, waitSeconds: 12 });
}

export class Journal {
  constructor(
    private readonly root: string,
    private readonly state: State,
  ) {}

  read(): Promise<Unfinished | undefined> {
    return this.state.read(KIND, keyOf(this.root));
  }

  async interrupted(): Promise<Interrupted | undefined> {
    const entry = await this.read();
    if (!entry || (entry.owner && (await treeOf([entry.owner])).length)) return undefined;
    return { title: entry.title, checkpoint: entry.checkpoint };
  }

  async requireClean(): Promise<void> {
    const interrupted = await this.interrupted();
    if (interrupted) throw refusalAfter(interrupted);
  }

  async begin(title: string, checkpoint: string): Promise<void> {
    await this.amend({ title, checkpoint, since: Date.now(), owner: await identify(process.pid) });
  }

  async end(): Promise<void> {
    await this.state.remove(KIND, keyOf(this.root));
  }

  /** Leaves the note for a later restore, while this process lives on. */
  abandon(): Promise<void> {
    return this.amend({ owner: undefined });
  }

  /** Notes each of the installer's processes, as one goes on working when we are killed. */
  installer(inventory: Inventory, signal?: AbortSignal): Installer {
    const onSpawn = async (pid: number): Promise<void> => this.amend({ installer: await identify(pid) });
    return new Installer(inventory, this.state, { signal, onSpawn });
  }

  /** Runs `work`, which installs `pins`, so that `settle` can clear up if it throws or we are killed. */
  async installing(pins: string[], { site }: Inventory, work: () => Promise<void>): Promise<void> {
    await this.amend({ pins, siteChanged: (await stat(site)).mtimeMs });
    await work();
    await this.amend({ siteChanged: undefined });
  }

  /** Ends an installer that was left running, and makes whole whatever it had half written. */
  async settle(inventory: Inventory): Promise<void> {
    const entry = await this.read();
    if (entry?.installer) await stopTree([entry.installer], 0);
    await dropDraft(join(this.root, "custom_nodes"));
    if (!entry?.siteChanged || (await stat(inventory.site)).mtimeMs === entry.siteChanged) return;
    await finishCutInstall(entry.pins ?? [], entry.since, inventory, this.installer(inventory));
  }

  private async amend(fields: Partial<Unfinished>): Promise<void> {
    await this.state.write(KIND, keyOf(this.root), { ...(await this.read()), ...fields });
  }
}
