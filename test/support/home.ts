// A scratch home folder to run the set-up commands in, on a pipe or in a real terminal.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { loadSettings } from "../../src/base/settings.ts";
import { scratch } from "./scratch.ts";

export const FROM_SOURCE = [process.execPath, join(import.meta.dir, "../../src/main.ts")];
export const KEYS = { enter: "\r", down: "\x1b[B", space: " ", clear: "\x15", interrupt: "\x03" };

/** PATH is an empty folder, so neither Node, Bun nor Python can be found. */
export function scratchHome(files = {}, program = FROM_SOURCE) {
  const folder = scratch();
  const path = (name) => join(folder, name);
  const env = {
    HOME: folder,
    USERPROFILE: folder,
    APPDATA: path("AppData/Roaming"),
    LOCALAPPDATA: path("AppData/Local"),
    SYSTEMROOT: process.env.SYSTEMROOT,
    COMFYUI_CONFIG_DIR: path("settings"),
    PATH: scratch(),
    LANG: "en_US.UTF-8",
    TERM: "xterm",
  };
  const cwd = path("project");
  mkdirSync(cwd);

  function write(name, content) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content, { mode: 0o600 });
  }
  for (const [name, content] of Object.entries(files)) write(name, content);

  async function run(args, { env: more, stdin = "" } = {}) {
    const child = Bun.spawn([...program, ...args], {
      cwd,
      env: { ...env, ...more },
      stdin: new Blob([stdin]),
      stderr: "pipe",
    });
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    return { stdout, stderr, code, output: stdout + stderr };
  }

  /** Each step waits for its text to appear, and then types its keys. */
  async function converse(args, steps, { env: more } = {}) {
    const decoder = new TextDecoder();
    let raw = "";
    const terminal = { cols: 200, rows: 50, data: (_, bytes) => (raw += decoder.decode(bytes, { stream: true })) };
    const child = Bun.spawn([...program, ...args], { cwd, env: { ...env, ...more }, terminal, timeout: 30_000 });
    const screen = () => stripVTControlCharacters(raw);
    let seen = 0;
    for (const [text, ...keys] of steps) {
      while (!screen().includes(text, seen)) {
        const over = child.exitCode !== null || child.signalCode !== null;
        await Bun.sleep(over ? 200 : 5);
        if (over && !screen().includes(text, seen)) throw new Error(`"${text}" never appeared in:\n${screen()}`);
      }
      seen = screen().indexOf(text, seen) + text.length;
      for (const key of keys) child.terminal.write(key);
    }
    const code = await child.exited;
    child.terminal.close();
    return { code, output: screen() };
  }

  return {
    env,
    path,
    write,
    run,
    converse,
    read: (name) => (existsSync(path(name)) ? readFileSync(path(name), "utf8") : undefined),
    settings: () => loadSettings({ COMFYUI_CONFIG_DIR: env.COMFYUI_CONFIG_DIR }),
  };
}

/** The two routes that set-up asks, on a free port. It records the credentials of each request. */
export function standInComfy({ root, hostname = "localhost", password } = {}) {
  const credentials = [];
  const server = Bun.serve({
    hostname,
    port: 0,
    fetch({ url, headers }) {
      const given = headers.get("authorization") ?? headers.get("x-api-key");
      credentials.push(given);
      if (password && given !== `Basic ${btoa(`ann:${password}`)}`) return new Response("", { status: 401 });
      if (url.endsWith("/system_stats"))
        return Response.json({ system: { comfyui_version: "0.33.0", argv: ["main.py"] } });
      if (url.endsWith("/folder_paths") && root) return Response.json({ custom_nodes: [join(root, "custom_nodes")] });
      return new Response("", { status: 404 });
    },
  });
  const stop = () => server.stop(true);
  return {
    port: String(server.port),
    url: `http://localhost:${server.port}`,
    credentials,
    stop,
    [Symbol.dispose]: stop,
  };
}
