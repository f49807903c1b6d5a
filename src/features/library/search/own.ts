// Entries for the user's own files. Each is read once, and its digest kept for as long as its size and date stay.
import { pool, within } from "../../../base/async.ts";
import { type FailureCode, failureCodeOf } from "../../../base/errors.ts";
import { sha256 } from "../../../base/hash.ts";
import type { Context } from "../../../services/context.ts";
import { openWorkflow } from "../open.ts";
import { type Digest, digestOf } from "./digest.ts";
import type { Entry } from "./entry.ts";

export interface OwnFile {
  ref: string;
  size: number;
  modified: number;
}

/** Without a digest, the file is not a workflow. */
type Known = [ref: string, { version: string; digest?: Digest }];

const RECORD_KIND = "digests";
const READS_AT_ONCE = 8;
/** How long a search waits for files that it has not seen. The rest are matched by name until they are read. */
const READ_WAIT_MS = 2000;
const NOT_A_WORKFLOW: FailureCode[] = ["invalid_workflow", "invalid_file", "unsupported", "limit_exceeded"];
const UNREAD: Digest = { takes: [], makes: [], tasks: [], models: [], about: "" };

const versionOf = ({ size, modified }: OwnFile): string => `${size}@${modified}`;

export class OwnFiles {
  private known?: Promise<Map<string, Known[1]>>;
  private reading?: Promise<void>;
  private closed = false;
  private readonly entries = new Map<string, { entry: Entry; digest: Digest }>();
  private readonly id: string;

  /** `place` names the server or folder that the files are in. */
  constructor(
    private readonly origin: "server" | "local",
    place: string,
    private readonly context: Context,
  ) {
    this.id = sha256(place).slice(0, 32);
    context.onClose(() => {
      this.closed = true;
      return this.reading;
    });
  }

  async list(files: OwnFile[]): Promise<{ entries: Entry[]; unread: number }> {
    const { state } = this.context;
    // A cache that cannot be read or written costs time, and nothing else.
    this.known ??= state
      .read<Known[]>(RECORD_KIND, this.id)
      .then((rows) => new Map(rows))
      .catch(() => new Map());
    const known = await this.known;
    const isNew = (file: OwnFile): boolean => known.get(file.ref)?.version !== versionOf(file);
    if (files.some(isNew)) {
      this.reading ??= this.read(files, isNew, known).finally(() => {
        this.reading = undefined;
      });
      await within(READ_WAIT_MS, this.reading);
    }
    const entries = files.flatMap((file) => {
      const digest = isNew(file) ? UNREAD : known.get(file.ref)?.digest;
      return digest ? this.entryOf(file, digest) : [];
    });
    return { entries, unread: files.filter(isNew).length };
  }

  /** Gives the same object while the file is unchanged: the search index redoes only new objects. */
  private entryOf(file: OwnFile, digest: Digest): Entry {
    const { ref, modified } = file;
    const last = this.entries.get(ref);
    if (last?.digest === digest && last.entry.version === versionOf(file)) return last.entry;
    const title = ref.replace(/^.*[/\\]|\.json$/gi, "");
    const entry = { ref, origin: this.origin, version: versionOf(file), title, modified, ...digest };
    this.entries.set(ref, { entry, digest });
    return entry;
  }

  private async read(files: OwnFile[], isNew: (file: OwnFile) => boolean, known: Map<string, Known[1]>): Promise<void> {
    const newestFirst = files.filter(isNew).sort((a, b) => b.modified - a.modified);
    let isOffline = false;
    await pool(newestFirst, READS_AT_ONCE, async (file) => {
      if (this.closed || isOffline) return;
      try {
        const digest = digestOf((await openWorkflow(file.ref, this.context)).file);
        known.set(file.ref, { version: versionOf(file), digest });
      } catch (error) {
        const code = failureCodeOf(error);
        isOffline ||= code === "unreachable";
        // Any other failure to read it is tried again by the next search.
        if (NOT_A_WORKFLOW.includes(code)) known.set(file.ref, { version: versionOf(file) });
      }
    });
    const present = new Set(files.map(({ ref }) => ref));
    const rows = [...known].filter(([ref]) => present.has(ref));
    await this.context.state.write(RECORD_KIND, this.id, rows).catch(() => {});
  }
}
