// A headless browser, driven by the DevTools protocol over a pipe. It opens no port, and it quits when the pipe
// closes, so it ends with this process however that ends.
import { type ChildProcess, spawn } from "node:child_process";
import { EventEmitter } from "node:events";
import { mkdtemp, readdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { within } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import { remove } from "../../base/files.ts";
import { envWithoutSecrets, isAtWork } from "../../base/process.ts";
import { quote } from "../../base/text.ts";

const PROFILE_PREFIX = "comfy-easel-editor-";
const QUITS_WITHIN_MS = 2000;

const FLAGS = [
  "--headless",
  "--remote-debugging-pipe",
  // No address resolves, not even a numeric one. All that a page gets, it gets from us (requests.ts).
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--no-proxy-server",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-breakpad",
  "--disable-extensions",
  "--disable-sync",
  "--no-first-run",
  "--no-startup-window",
  // Or Edge may start itself anew, without the pipe.
  "--edge-skip-compat-layer-relaunch",
  // The GPU and its memory are ComfyUI's.
  "--disable-gpu",
  "--disable-dev-shm-usage",
  "--disable-background-timer-throttling",
  "--disable-renderer-backgrounding",
  "--mute-audio",
  // Without these, the system may ask the person to unlock their keychain.
  "--password-store=basic",
  "--use-mock-keychain",
];

interface Message {
  id?: number;
  result?: unknown;
  error?: { message: string };
  method?: string;
  params?: unknown;
  sessionId?: string;
}

/** Emits each event under `<session id> <method>`. */
export class Browser extends EventEmitter {
  private readonly waiting = new Map<number, PromiseWithResolvers<unknown>>();
  private readonly child: ChildProcess;
  private readonly exited: Promise<unknown>;
  private lastId = 0;
  private failure?: Refusal;

  static async start(path: string): Promise<Browser> {
    void removeLeftProfiles().catch(() => {});
    return new Browser(path, await mkdtemp(join(tmpdir(), `${PROFILE_PREFIX}${process.pid}-`)));
  }

  private constructor(
    path: string,
    private readonly profile: string,
  ) {
    super();
    // Chromium refuses to start its sandbox as root.
    const flags = [...FLAGS, `--user-data-dir=${profile}`, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
    this.child = spawn(path, flags, {
      stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
      env: envWithoutSecrets(),
      windowsHide: true,
    });
    let said = "";
    this.child.stderr?.on("data", (chunk) => {
      said = `${said}${chunk}`.slice(-200);
    });
    this.exited = new Promise((resolve) => {
      this.child.on("error", ({ message }) => resolve(this.fail(`${path} did not start: ${message}`)));
      this.child.on("exit", () => resolve(this.fail(`${path} ended${said && `, saying ${quote(said.trim(), 200)}`}`)));
    });
    for (const pipe of this.child.stdio) pipe?.on("error", () => {});
    this.readFrom(this.child.stdio[4] as Readable | undefined);
  }

  send<T>(method: string, params: object = {}, sessionId?: string): Promise<T> {
    if (this.failure) return Promise.reject(this.failure);
    const id = ++this.lastId;
    const reply = Promise.withResolvers<unknown>();
    this.waiting.set(id, reply);
    (this.child.stdio[3] as Writable | undefined)?.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    return reply.promise as Promise<T>;
  }

  async close(): Promise<void> {
    this.send("Browser.close").catch(() => {});
    if (!(await within(QUITS_WITHIN_MS, this.exited))) this.child.kill("SIGKILL");
    for (const pipe of this.child.stdio) pipe?.destroy();
    // If that fails, a later start removes it.
    await remove(this.profile).catch(() => {});
  }

  /** Each message ends with a zero byte. */
  private readFrom(pipe: Readable | undefined): void {
    let begun = "";
    pipe?.setEncoding("utf8").on("data", (chunk: string) => {
      const [first, ...rest] = chunk.split("\0");
      begun += first;
      for (const next of rest) {
        this.receive(JSON.parse(begun));
        begun = next;
      }
    });
  }

  private receive({ id = 0, result, error, method, params, sessionId }: Message): void {
    if (method) this.emit(`${sessionId} ${method}`, params);
    else if (error) this.waiting.get(id)?.reject(new Refusal("failed", `the browser said ${quote(error.message)}`));
    else this.waiting.get(id)?.resolve(result);
    this.waiting.delete(id);
  }

  private fail(reason: string): Refusal {
    this.failure ??= new Refusal("unavailable", reason);
    for (const reply of this.waiting.values()) reply.reject(this.failure);
    this.waiting.clear();
    return this.failure;
  }
}

/** A process that was killed could not remove its own. */
async function removeLeftProfiles(): Promise<void> {
  for (const name of await readdir(tmpdir())) {
    const pid = name.startsWith(PROFILE_PREFIX) && Number.parseInt(name.slice(PROFILE_PREFIX.length), 10);
    if (pid && !isAtWork(pid, Date.now())) await remove(join(tmpdir(), name));
  }
}
