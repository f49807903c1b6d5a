// The files that a search has seen in ComfyUI's output folder.
import { join } from "node:path";
import type { Database } from "./database.ts";

export interface OutsideFile {
  /** A hash of the rest, since ComfyUI gives a deleted file's name to the next. */
  id: string;
  /** The output folder. */
  root: string;
  subfolder: string;
  filename: string;
  bytes: number;
  modifiedAt: number;
}

const COLUMNS = "id, root, subfolder, filename, bytes, modified_at modifiedAt";
const CLOCK_SLACK_MS = 60_000;

/** Pairs each file with the recorded run that wrote it, or that it is a copy from. */
const MADE_BY_RUN = `SELECT outside.id FROM outside_files outside JOIN files USING (filename) JOIN runs ON number = run
  WHERE modified_at BETWEEN created_at - ${CLOCK_SLACK_MS} AND ended_at + ${CLOCK_SLACK_MS}
    AND coalesce(files.bytes = outside.bytes, replace(files.subfolder, '\\', '/') = outside.subfolder)`;

export const pathOf = ({ root, subfolder, filename }: OutsideFile): string => join(root, subfolder, filename);

export class OutsideFiles {
  constructor(private readonly database: Database) {}

  get(id: string): OutsideFile | undefined {
    return this.database.get(`SELECT ${COLUMNS} FROM outside_files WHERE id = ?`, id);
  }

  in(root: string, subfolder: string): OutsideFile[] {
    return this.database.all(`SELECT ${COLUMNS} FROM outside_files WHERE root = ? AND subfolder = ?`, root, subfolder);
  }

  subfolders(root: string): string[] {
    const sql = "SELECT DISTINCT subfolder FROM outside_files WHERE root = ?";
    return this.database.all<OutsideFile>(sql, root).map(({ subfolder }) => subfolder);
  }

  add({ id, root, subfolder, filename, bytes, modifiedAt }: OutsideFile): void {
    const sql = "INSERT OR IGNORE INTO outside_files VALUES (?, ?, ?, ?, ?, ?)";
    this.database.run(sql, id, root, subfolder, filename, bytes, modifiedAt);
  }

  remove(id: string): void {
    this.database.run("DELETE FROM outside_files WHERE id = ?", id);
  }

  isMadeByRun(id: string): boolean {
    return this.database.get(`${MADE_BY_RUN} AND outside.id = ? LIMIT 1`, id) !== undefined;
  }

  /** Ids. */
  madeBy(run: number): string[] {
    return this.database.all<OutsideFile>(`${MADE_BY_RUN} AND run = ?`, run).map(({ id }) => id);
  }
}
