// The systems that a release covers, and the Bun runtime that each one's executable is made from.
import { mkdir } from "node:fs/promises";
import { join } from "node:path";

export interface Target {
  /** As `process.platform` and an .mcpb manifest spell it. */
  platform: "linux" | "darwin" | "win32";
  arch: "x64" | "arm64";
}

export const TARGETS: Record<string, Target> = {
  "linux-x64": { platform: "linux", arch: "x64" },
  "linux-arm64": { platform: "linux", arch: "arm64" },
  "macos-x64": { platform: "darwin", arch: "x64" },
  "macos-arm64": { platform: "darwin", arch: "arm64" },
  "windows-x64": { platform: "win32", arch: "x64" },
  "windows-arm64": { platform: "win32", arch: "arm64" },
};

export function targetNamed(id: string): Target {
  const target = TARGETS[id];
  if (!target) throw new Error(`There is no target ${id}. Choose from ${Object.keys(TARGETS).join(", ")}.`);
  return target;
}

export function executableName(stem: string, { platform }: Target): string {
  return platform === "win32" ? `${stem}.exe` : stem;
}

/** Installed as a package, so that it comes through the user's registry and is checked like any other. */
export async function runtimeFor(target: Target): Promise<{ target: string; executablePath: string } | undefined> {
  const { platform, arch } = target;
  if (platform === process.platform && arch === process.arch) return undefined;
  const system = platform === "win32" ? "windows" : platform;
  const name = `@oven/bun-${system}-${arch === "arm64" ? "aarch64" : arch}`;
  const folder = join(import.meta.dir, "../../.cache/runtimes", `${system}-${arch}`);
  await mkdir(folder, { recursive: true });
  await Bun.write(join(folder, "package.json"), JSON.stringify({ dependencies: { [name]: Bun.version } }));
  await Bun.$`${process.execPath} install --silent --os=${platform} --cpu=${arch}`.cwd(folder);
  return {
    target: `bun-${system}-${arch}`,
    executablePath: join(folder, "node_modules", name, "bin", executableName("bun", target)),
  };
}
