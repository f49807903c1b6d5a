// What the model has been told of the canvas: which workflow it is, and what each of its fields held.
import { stat } from "node:fs/promises";
import { ifPresent } from "../../base/files.ts";
import { sha256 } from "../../base/hash.ts";
import type { Context } from "../../services/context.ts";
import { type Fields, fieldAt } from "./fields.ts";
import type { Theirs } from "./theirs.ts";

const WORKFLOWS = "canvas-workflows";
const FIELDS = "canvas-fields";
/** After this, a call is taken to start a new conversation about whatever is open. */
const REMEMBERED_MS = 24 * 3_600_000;
const REFRESH_MS = 60_000;

export interface SeenWorkflow {
  tab: string;
  workflow: string;
  name: string;
}

/** By the name after `canvas:`, which is empty for the tab that was focused last. */
type SeenByName = Record<string, SeenWorkflow & { at: number }>;
/** By a field's key. A digest is enough to notice a change, and keeps prompts and keys off the disk. */
type Digests = Record<string, string>;

const digestOf = (value: unknown): string => sha256(JSON.stringify(value)).slice(0, 12);

/** Each server has its own tabs, and each client of a shared process has been told its own things. */
function recordId({ comfy, session }: Context, ...parts: string[]): string {
  return sha256(JSON.stringify([comfy.server.key, session, ...parts])).slice(0, 16);
}

export function isSameWorkflow(a: SeenWorkflow, b: SeenWorkflow): boolean {
  return a.tab === b.tab && a.workflow === b.workflow;
}

async function seenWorkflows(context: Context): Promise<SeenByName> {
  const stored = Object.entries((await context.state.read<SeenByName>(WORKFLOWS, recordId(context))) ?? {});
  return Object.fromEntries(stored.filter(([, { at }]) => Date.now() - at < REMEMBERED_MS));
}

/** What the model takes `canvas:<tabName>` for. */
export async function seenWorkflow(tabName: string, context: Context): Promise<SeenWorkflow | undefined> {
  return (await seenWorkflows(context))[tabName];
}

export async function rememberWorkflow(tabName: string, current: SeenWorkflow, context: Context): Promise<void> {
  const seen = await seenWorkflows(context);
  const before = seen[tabName];
  if (before && isSameWorkflow(before, current) && Date.now() - before.at < REFRESH_MS) return;
  // Reading a tab by its name also counts for plain `canvas:`, if that meant the same tab.
  const names = tabName && seen[""]?.tab !== current.tab ? [current.tab] : [current.tab, ""];
  for (const each of names) seen[each] = { ...current, at: Date.now() };
  await context.state.write(WORKFLOWS, recordId(context), seen);
}

/** The fields of one workflow in one tab, as the model last knew them. */
export class SeenFields {
  private readonly id: string;

  constructor(
    private readonly context: Context,
    { tab, workflow }: SeenWorkflow,
  ) {
    this.id = recordId(context, tab, workflow);
  }

  /** On first sight, `now` is what later looks are held to. */
  async meet(now: Fields): Promise<Digests> {
    return (
      (await this.read()) ?? this.begin(Object.fromEntries([...now].map(([key, value]) => [key, digestOf(value)])))
    );
  }

  /** The fields that differ in `now`. */
  async changedIn(now: Fields): Promise<Theirs[]> {
    const digests = await this.meet(now);
    return [...new Set([...now.keys(), ...Object.keys(digests)])].flatMap((key) => {
      const value = now.get(key);
      return digests[key] === (value === undefined ? value : digestOf(value)) ? [] : { ...fieldAt(key), key, value };
    });
  }

  /** The model now knows these values: it was told them, or set them. */
  async learn(changes: Theirs[]): Promise<void> {
    if (changes.length === 0) return;
    await this.context.state.update<Digests>(FIELDS, this.id, (digests = {}) => {
      for (const { key, value } of changes) {
        if (value === undefined) delete digests[key];
        else digests[key] = digestOf(value);
      }
      return digests;
    });
  }

  /** For a workflow that goes on under another name. */
  async passTo(other: SeenFields): Promise<void> {
    const digests = await this.read();
    if (digests && other.id !== this.id) await other.begin(digests);
  }

  private read(): Promise<Digests | undefined> {
    return this.context.state.read<Digests>(FIELDS, this.id);
  }

  /** Nothing tells us when a tab closes, so each new record clears those that have long lain unchanged. */
  private async begin(digests: Digests): Promise<Digests> {
    const { state } = this.context;
    await state.write(FIELDS, this.id, digests);
    for (const id of await state.ids(FIELDS)) {
      const file = await ifPresent(stat(state.path(FIELDS, `${id}.json`)));
      if (file && Date.now() - file.mtimeMs > 7 * REMEMBERED_MS) await state.remove(FIELDS, id);
    }
    return digests;
  }
}
