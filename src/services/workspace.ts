// Which folders may be written to and uploaded from.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import nodePath, { basename, dirname, join, resolve } from "node:path";
import { Refusal } from "../base/errors.ts";
import { typedPath } from "../base/setting-values.ts";
import type { Settings } from "../base/settings.ts";
import type { State } from "./store/state.ts";

const SYSTEM_FOLDERS = [
  /^\/(bin|boot|dev|etc|lib\d*|proc|run|sbin|snap|sys|usr|Applications|Library|System)(\/|$)/,
  /^\/(opt|private|tmp|var|Volumes|mnt|media)$/,
  /^[a-z]:\\(Windows|Program Files( \(x86\))?|ProgramData)(\\|$)/i,
  // Where per-user desktop apps are installed, and so where they start their servers.
  /\\AppData\\(Roaming|Local)(\\(?!Temp\\)|$)/i,
];

export function isInside(folder: string, file: string, path: typeof nodePath = nodePath): boolean {
  const way = path.relative(folder, file);
  return way !== ".." && !way.startsWith(`..${path.sep}`) && !path.isAbsolute(way);
}

/** Desktop apps start their servers anywhere, and the whole of a home folder is too much to offer. */
export function canBeWorkspace(folder: string, home: string, path: typeof nodePath = nodePath): boolean {
  const isRoot = path.dirname(folder) === folder;
  return !isRoot && !isInside(folder, home, path) && !SYSTEM_FOLDERS.some((pattern) => pattern.test(folder));
}

/** Resolves the symlinks in as much of a path as exists. */
export function realLocation(file: string): string {
  if (dirname(file) === file) return file;
  return existsSync(file) ? realpathSync.native(file) : join(realLocation(dirname(file)), basename(file));
}

/** A name from a server or a stranger, made safe to use as one file's name on any system. */
export function safeFileName(name: string): string {
  const last = name.split(/[\\/]/).at(-1) as string;
  const plain = last.replace(/[<>:"|?*\p{Cc}]/gu, "_").replace(/^\.+|[. ]+$/g, "_");
  return /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)|^$/i.test(plain) ? `_${plain}` : plain;
}

export class Workspace {
  constructor(
    private readonly settings: Settings,
    private readonly state: State,
  ) {}

  /** Stands in where the working directory is no workspace, and takes outputs that cannot be written there. */
  get standIn(): string {
    return join(this.state.home, "workspace");
  }

  get root(): string {
    return this.settings.MCP_WORKSPACE_DIR ?? (canBeWorkspace(process.cwd(), homedir()) ? process.cwd() : this.standIn);
  }

  get outputRoot(): string {
    return this.settings.COMFYUI_OUTPUT_DIR ?? this.root;
  }

  /** An absolute path for one that a user gave, relative to the workspace. */
  resolve(path: string): string {
    const typed = typedPath(path);
    if (process.platform !== "win32" && /^([a-z]:[\\/]|\\\\)/i.test(typed))
      throw new Refusal(
        "invalid_argument",
        `${typed} is a Windows path, and comfy-easel is not running on Windows. Give a path such as ${this.root}/….`,
      );
    return resolve(this.root, typed);
  }

  /** The real location of `path`, if we may write there. */
  forWriting(path: string): Promise<string> {
    return this.within(path, [], "Choose a path inside, or set MCP_WORKSPACE_DIR");
  }

  /** The real location of `path`, if its content may be sent to the server. */
  forUpload(path: string): Promise<string> {
    return this.within(
      path,
      this.settings.COMFYUI_UPLOAD_ROOT ?? [],
      "Move the file there, or add its folder to COMFYUI_UPLOAD_ROOT",
    );
  }

  private async within(path: string, more: string[], fix: string): Promise<string> {
    const folders = [...new Set([this.root, this.outputRoot, ...more])];
    const file = realLocation(this.resolve(path));
    if ([...folders, this.standIn].some((folder) => isInside(realLocation(folder), file))) return file;
    throw new Refusal("not_allowed", `${file} is outside the allowed folders (${folders.join(", ")}). ${fix}.`);
  }
}
