// Which clients a machine has, and which file each one reads.
import { isOnPath, type Machine, pathsOf, placesOf } from "./machine.ts";
import type { Client } from "./table.ts";

export type Scope = "user" | "project";

function candidates(client: Client, scope: Scope, machine: Machine): string[] {
  const files = scope === "user" ? client.user?.(placesOf(machine)) : client.project;
  return (files ?? []).map((file) => pathsOf(machine).resolve(machine.cwd, file));
}

/** In the first of its folders that exists, the file that exists. Undefined when the client has none in this scope. */
export function configFile(client: Client, scope: Scope, machine: Machine): string | undefined {
  const { dirname } = pathsOf(machine);
  const files = candidates(client, scope, machine);
  // An upgraded client leaves its old file behind, so for a user's files the newer folder decides.
  const folder = scope === "user" ? files.map(dirname).find(machine.exists) : undefined;
  const likely = files.filter((file) => folder === undefined || dirname(file) === folder);
  return likely.find(machine.exists) ?? likely[0];
}

export function isInstalled(client: Client, machine: Machine): boolean {
  const { dirname, resolve } = pathsOf(machine);
  const signs = candidates(client, "user", machine).map((file) =>
    dirname(file) === resolve(machine.home) ? file : dirname(file),
  );
  const marks = (client.marks?.(placesOf(machine)) ?? []).map((mark) => resolve(mark));
  return [...signs, ...marks].some(machine.exists) || (client.program ? isOnPath(machine, client.program) : false);
}
