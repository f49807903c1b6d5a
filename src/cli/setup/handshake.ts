// Starts a server as a client would, and counts its tools.
import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import type { Env } from "../../base/settings.ts";
import { clip } from "../../base/text.ts";
import type { Launch } from "../../features/clients/table.ts";

const PATIENCE_MS = 15_000;

const REQUESTS = [
  {
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "doctor", version: "1" } },
  },
  { method: "notifications/initialized" },
  { id: 2, method: "tools/list" },
];

/** The little that the strictest clients pass on, and the entry's own variables. */
export function environmentOf(launch: Launch): Env {
  const inherited = ["HOME", "PATH", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "TEMP", "TMPDIR"];
  return { ...Object.fromEntries(inherited.map((name) => [name, process.env[name]])), ...launch.env };
}

export async function countTools(launch: Launch): Promise<number> {
  const server = spawn(launch.command, launch.args, {
    env: environmentOf(launch),
    cwd: homedir(),
    timeout: PATIENCE_MS,
  });
  let complaint = "";
  server.stderr.setEncoding("utf8").on("data", (text) => (complaint += text));
  // A server that has already exited is reported below, with its own words.
  server.stdin.on("error", () => {});
  server.stdin.write(REQUESTS.map((request) => `${JSON.stringify({ jsonrpc: "2.0", ...request })}\n`).join(""));
  try {
    return await new Promise((resolve, reject) => {
      server.on("error", reject);
      server.on("close", (code, signal) => reject(new Error(clip(complaint.trim(), 300) || `exit ${code ?? signal}`)));
      createInterface(server.stdout).on("line", (line) => {
        try {
          const { id, result } = JSON.parse(line);
          if (id === 2) resolve(result.tools.length);
        } catch {
          reject(new Error(clip(line, 300)));
        }
      });
    });
  } finally {
    server.kill();
  }
}
