// Records of what was installed. One also keeps the files of each node pack replaced or removed right after it.
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { remove } from "../../base/files.ts";
import { sha256 } from "../../base/hash.ts";
import { listSome, quote } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import type { State } from "../../services/store/state.ts";
import { exclusively, type Interrupted, Journal } from "./journal.ts";
import { findRoot, keyOf } from "./locate.ts";
import { copyRelease } from "./node-pack/files.ts";
import type { NodePack } from "./node-packs.ts";
import type { Inventory, Package } from "./python/inventory.ts";

const FORMAT = 1;
const AUTOMATIC_KEPT = 30;

export interface Checkpoint {
  format: number;
  id: string;
  created: string;
  label?: string;
  automatic: boolean;
  python: { path: string; version: string };
  packages: Package[];
  /** Paths are relative to the install. */
  packs: NodePack[];
}

export interface CheckpointSummary extends Pick<Checkpoint, "id" | "created" | "label" | "automatic"> {
  packageCount: number;
  nodePackCount: number;
}

export function summaryOf({
  id,
  created,
  label,
  automatic,
  packages,
  packs: nodePacks,
}: Checkpoint): CheckpointSummary {
  return { id, created, label, automatic, packageCount: packages.length, nodePackCount: nodePacks.length };
}

export async function listCheckpoints(
  context: Context,
): Promise<{ checkpoints: CheckpointSummary[]; interrupted?: Interrupted }> {
  const root = await findRoot(context);
  return {
    checkpoints: (await new Checkpoints(root, context.state).list()).map(summaryOf),
    interrupted: await new Journal(root, context.state).interrupted(),
  };
}

export async function findCheckpoint(name: string, context: Context): Promise<Checkpoint> {
  return new Checkpoints(await findRoot(context), context.state).get(name);
}

/** Deleting the checkpoint of a change that did not finish accepts the install as it is. */
export async function deleteCheckpoint(name: string, context: Context): Promise<CheckpointSummary> {
  const root = await findRoot(context);
  const [checkpoints, journal] = [new Checkpoints(root, context.state), new Journal(root, context.state)];
  const target = await checkpoints.get(name);
  return exclusively(root, async () => {
    await checkpoints.delete(target.id);
    if ((await journal.read())?.checkpoint === target.id) await journal.end();
    return summaryOf(target);
  });
}

export class Checkpoints {
  private readonly kind: string;

  constructor(
    private readonly root: string,
    private readonly state: State,
  ) {
    this.kind = join("checkpoints", keyOf(root));
  }

  async create(
    inventory: Inventory,
    nodePacks: NodePack[],
    about: Pick<Checkpoint, "label" | "automatic">,
  ): Promise<Checkpoint> {
    const checkpoint: Checkpoint = {
      format: FORMAT,
      id: `cp-${crypto.randomUUID().slice(0, 8)}`,
      created: new Date().toISOString(),
      ...about,
      python: { path: inventory.python, version: inventory.version },
      packages: [...inventory.packages.values()],
      packs: nodePacks.map((nodePack) => ({ ...nodePack, path: relative(this.root, nodePack.path) })),
    };
    await this.state.write(this.kind, checkpoint.id, checkpoint);
    return checkpoint;
  }

  /** Newest first. One that is damaged, or from a later comfy-easel, is not listed. */
  async list(): Promise<Checkpoint[]> {
    const ids = await this.state.ids(this.kind);
    const all = await Promise.all(ids.map((id) => this.read(id).catch(() => undefined)));
    return all.filter((each) => each !== undefined).sort((a, b) => b.created.localeCompare(a.created));
  }

  /** By id or, where only one has it, by label. */
  async get(name: string): Promise<Checkpoint> {
    if ((await this.state.ids(this.kind)).includes(name)) return this.read(name);
    const all = await this.list();
    const labelled = all.filter(({ label }) => label === name);
    if (labelled.length === 1) return labelled[0] as Checkpoint;
    const ids = (labelled.length ? labelled : all).map(({ id }) => id);
    const cause = labelled.length ? "Several checkpoints have the label" : "This install has no checkpoint";
    throw new Refusal(
      labelled.length ? "ambiguous" : "not_found",
      `${cause} ${quote(name)}. Newest first: ${listSome(ids, 5) || "none"}.`,
    );
  }

  async delete(id: string): Promise<void> {
    await this.state.remove(this.kind, id);
    await remove(this.state.path(this.kind, id));
  }

  /** Those that the user made are kept until the user deletes them. */
  async prune(): Promise<void> {
    const automatic = (await this.list()).filter((each) => each.automatic);
    for (const { id } of automatic.slice(AUTOMATIC_KEPT)) await this.delete(id);
  }

  /** For one that may hold the only copy of an edit. */
  exemptFromPruning(checkpoint: Checkpoint): Promise<void> {
    return this.state.write(this.kind, checkpoint.id, { ...checkpoint, automatic: false });
  }

  async keepFiles({ id }: Checkpoint, nodePack: NodePack): Promise<void> {
    const folder = this.filesOf(id, nodePack);
    await mkdir(dirname(folder), { recursive: true });
    if (!existsSync(folder)) await copyRelease(nodePack.path, folder);
  }

  /** The node pack's files as they were when it was first changed after this checkpoint. */
  keptFiles({ created }: Checkpoint, nodePack: NodePack, all: Checkpoint[]): string | undefined {
    const since = all.filter((each) => each.created >= created);
    return since.map(({ id }) => this.filesOf(id, nodePack)).findLast((folder) => existsSync(folder));
  }

  private filesOf(id: string, nodePack: NodePack): string {
    return this.state.path(this.kind, id, sha256(`${nodePack.id.toLowerCase()} ${nodePack.version}`).slice(0, 12));
  }

  private async read(id: string): Promise<Checkpoint> {
    const found = await this.state.read<Checkpoint>(this.kind, id).catch(() => undefined);
    if (found?.format === FORMAT && Array.isArray(found.packages) && Array.isArray(found.packs)) return found;
    const isLater = found && found.format > FORMAT;
    throw new Refusal(
      isLater ? "unsupported" : "invalid_file",
      `Checkpoint ${id} ${isLater ? `has format ${found.format}: update comfy-easel` : "is damaged"}.`,
    );
  }
}
