// Runs the tests, several files at once. `--quick` leaves out the slow ones; other arguments go to `bun test`.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";

const ROOT = join(import.meta.dir, "..");

/** A test file is slow if it starts a process, by itself or through the support code that does. */
const STARTS_A_PROCESS = [
  /\bBun\.spawn|"node:child_process"/,
  /import \{[^}]*\b(binary|command|connect)\b[^}]*\} from "[./]*\/support\/easel\.ts"/,
  /from "[./]*\/support\/(home|http|editor)\.ts"/,
];

function slowFiles(): string[] {
  return [...new Bun.Glob("test/**/*.test.ts").scanSync(ROOT)].filter((file) => {
    const source = readFileSync(join(ROOT, file), "utf8");
    return STARTS_A_PROCESS.some((sign) => sign.test(source));
  });
}

const given = process.argv.slice(2);
const isQuick = given.includes("--quick");
const args = ["--only-failures", "--timeout=60000"];
const env = { ...process.env };
const folder = mkdtempSync(join(tmpdir(), "comfy-easel-build-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

// Quick tests spend half their time waiting for the mock, while slow ones fill a core with their own processes.
const workers = availableParallelism() * (isQuick ? 2 : 1);
// Files that shared a real ComfyUI would find each other's jobs in its queue.
if (!env.COMFYUI_TEST_URL) args.push(`--parallel=${workers}`);

if (isQuick) {
  env.EASEL_QUICK = "true";
  args.push(...slowFiles().map((file) => `--path-ignore-patterns=${file.replaceAll("\\", "/")}`));
} else if (!env.EASEL_BINARY) {
  // Otherwise each file would build its own.
  const { build } = await import("./build.ts");
  env.EASEL_BINARY = join(folder, process.platform === "win32" ? "comfy-easel.exe" : "comfy-easel");
  await build(env.EASEL_BINARY);
}

const command = [process.execPath, "test", ...args, ...given.filter((each) => each !== "--quick")];
process.exit(await Bun.spawn(command, { cwd: ROOT, env, stdio: ["inherit", "inherit", "inherit"] }).exited);
