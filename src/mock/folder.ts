import { posix } from "node:path";

export interface StoredFile {
  bytes: Uint8Array;
  /** In milliseconds. */
  modified: number;
}

/** A path in its plain form, or undefined if it leads out of its folder. */
export function inside(...parts: string[]): string | undefined {
  const path = posix.join(...parts.map((part) => part.replaceAll("\\", "/"))).replace(/\/$/, "");
  return /^(\/|\.\.(\/|$))/.test(path) ? undefined : path.replace(/^\.$/, "");
}

/** A folder tree in memory. Paths are relative, with forward slashes. */
export class Folder {
  readonly files = new Map<string, StoredFile>();
  readonly folders = new Set<string>();

  write(path: string, content: string | Uint8Array): void {
    this.makeParents(path);
    this.files.delete(path);
    this.files.set(path, { bytes: Buffer.from(content), modified: Date.now() });
  }

  makeParents(path: string): void {
    for (let parent = posix.dirname(path); parent.length > 1 || /\w/.test(parent); parent = posix.dirname(parent)) {
      this.folders.add(parent);
    }
  }

  read(path: string): Uint8Array | undefined {
    return this.files.get(path)?.bytes;
  }

  text(path: string): string | undefined {
    const bytes = this.read(path);
    return bytes && new TextDecoder().decode(bytes);
  }

  has(path: string): boolean {
    return this.files.has(path);
  }

  delete(path: string): boolean {
    return this.files.delete(path);
  }

  /** Paths of the files at any depth, oldest first. */
  list(): string[] {
    return [...this.files.keys()];
  }
}

export type FolderType = "input" | "output" | "temp";

export function isFolderType(type: string): type is FolderType {
  return type === "input" || type === "output" || type === "temp";
}

/** Splits `a.png [output]` into its folder and its name. */
export function annotated(name: string): { type?: FolderType; name: string } {
  const match = /^(.*) \[(input|output|temp)\]$/s.exec(name);
  return match ? { type: match[2] as FolderType, name: match[1] as string } : { name };
}
