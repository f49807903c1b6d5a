// uv or pip, behind one face. Both use the package index that the user has configured for them.

import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, writeFile } from "node:fs/promises";
import { delimiter, isAbsolute, join } from "node:path";
import { Refusal } from "../../../base/errors.ts";
import { remove } from "../../../base/files.ts";
import type { State } from "../../../services/store/state.ts";
import { lastLines, type Outcome, type RunOptions, runProgram } from "../program.ts";
import { type Change, canonicalName, type Inventory, pythonCommand } from "./inventory.ts";

type Control = Pick<RunOptions, "signal" | "onSpawn">;

export type Resolution = { changes: Change[] } | { failure: string };

export function pinOf({ name, to }: Change): string {
  return `${name}==${to}`;
}

/** uv cannot see a parent environment's packages, and would install a second torch over the inherited one. */
export function findUv({ scripts, packages }: Inventory): string | undefined {
  if (packages.has("pip") && [...packages.values()].some((each) => each.inherited)) return undefined;
  const name = process.platform === "win32" ? "uv.exe" : "uv";
  const folders = [scripts, ...(process.env.PATH ?? "").split(delimiter)].filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, name)).find((file) => existsSync(file));
}

export class Installer {
  private readonly uv?: string;

  constructor(
    private readonly inventory: Inventory,
    private readonly state: State,
    private readonly control: Control,
  ) {
    this.uv = findUv(inventory);
  }

  /** What installing `wanted` would change while `fixed` stay. Without `build`, no package's code is run. */
  resolve(wanted: string[], fixed: string[], { build }: { build: boolean }): Promise<Resolution> {
    return this.inScratch({ "wanted.txt": wanted, "fixed.txt": fixed }, async (folder) => {
      const args = ["install", "--dry-run", "-r", "wanted.txt", "-c", "fixed.txt"];
      if (!build) args.push("--only-binary", ":all:");
      if (!this.uv) args.push("--report", "report.json");
      const { ok, stdout, stderr } = await this.run(args, folder);
      if (!ok) await this.requireWorking(folder);
      if (!ok) return { failure: this.uv ? stderr : pipFailure(stdout, stderr) };
      const targets = this.uv ? uvTargets(stderr) : pipTargets(await readFile(join(folder, "report.json"), "utf8"));
      const changes = [...targets].map(([name, to]) => ({
        name,
        from: this.inventory.packages.get(name)?.version,
        to,
      }));
      return { changes: changes.sort((a, b) => (a.name < b.name ? -1 : 1)) };
    });
  }

  /** These versions and nothing else, so that what was checked is what is installed. */
  install(pins: string[], { again = false } = {}): Promise<Outcome> {
    const args = ["install", "--no-deps", "-r", "pins.txt", ...(again ? ["--force-reinstall"] : [])];
    return this.inScratch({ "pins.txt": pins }, (folder) => this.run(args, folder));
  }

  uninstall(names: string[]): Promise<Outcome> {
    const args = ["uninstall", "-r", "names.txt", ...(this.uv ? [] : ["--yes"])];
    return this.inScratch({ "names.txt": names }, (folder) => this.run(args, folder));
  }

  /** An installer that cannot even start fails just as one that found no solution does. */
  private async requireWorking(cwd: string): Promise<void> {
    const program = this.uv ? [this.uv] : [...pythonCommand(this.inventory.python), "-m", "pip"];
    const { ok, stderr } = await runProgram([...program, "--version"], { ...this.control, cwd });
    if (!ok)
      throw new Refusal("unavailable", `${this.uv ?? "pip"} cannot start. Repair or remove it.\n${lastLines(stderr)}`);
  }

  private run(args: string[], cwd: string): Promise<Outcome> {
    const { python, packages } = this.inventory;
    if (!this.uv && !packages.has("pip")) {
      throw new Refusal(
        "unavailable",
        `${python} has no pip, and uv is not on PATH. Install uv, or run it with -m ensurepip.`,
      );
    }
    const command = this.uv
      ? [this.uv, "pip", ...args, "--python", python, "--color", "never"]
      : [...pythonCommand(python), "-m", "pip", ...args, "--no-input", "--disable-pip-version-check"];
    return runProgram(command, { ...this.control, cwd });
  }

  /** Installers read settings from the working folder, and uv splits some paths at spaces: so, bare names in ours. */
  private async inScratch<T>(files: Record<string, string[]>, work: (folder: string) => Promise<T>): Promise<T> {
    await mkdir(this.state.path("installer"), { recursive: true });
    const folder = await mkdtemp(this.state.path("installer", "run-"));
    try {
      for (const [name, lines] of Object.entries(files)) await writeFile(join(folder, name), `${lines.join("\n")}\n`);
      return await work(folder);
    } finally {
      await remove(folder);
    }
  }
}

type Targets = Map<string, string | undefined>;

/** uv lists ` - name==old` and ` + name==new`. One that only goes has no target. */
function uvTargets(output: string): Targets {
  const targets: Targets = new Map();
  for (const [, sign, given = "", rest = ""] of output.matchAll(/^ ([-+~]) ([\w.-]+)(.*)$/gm)) {
    const name = canonicalName(given);
    if (sign === "-") targets.set(name, targets.get(name));
    else targets.set(name, /^==(\S+)$/.exec(rest.trim())?.[1] ?? notFromIndex(name));
  }
  return targets;
}

function pipTargets(report: string): Targets {
  const { install } = JSON.parse(report) as {
    install: { is_direct: boolean; metadata: { name: string; version: string } }[];
  };
  return new Map(
    install.map(({ is_direct, metadata: { name, version } }) => [
      canonicalName(name),
      is_direct ? notFromIndex(name) : version,
    ]),
  );
}

function notFromIndex(name: string): never {
  throw new Refusal("not_allowed", `Refused: ${name} would come from an address, not from the package index.`);
}

/** pip gives the error on one stream and, amid its progress, the cause on the other. */
function pipFailure(stdout: string, stderr: string): string {
  if (stderr.includes("no such option"))
    throw new Refusal("unavailable", "Planning needs pip 22.2 or later. Upgrade pip, or add uv.");
  const cause = /The conflict is caused by:[\s\S]*?(?=To fix this|$)/.exec(stdout)?.[0];
  return cause ?? stderr;
}
