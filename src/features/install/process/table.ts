// The system's processes. An id can be used again, so a process is known by its id and its start time together.
import { readdirSync, readFileSync } from "node:fs";
import { poll } from "../../../base/async.ts";
import { Refusal } from "../../../base/errors.ts";
import { lastLines, runProgram, signalProcess } from "../program.ts";

export interface Member {
  pid: number;
  /** In the system's own words. */
  started: string;
}

export interface Row extends Member {
  parent: number;
  /** Windows has no process groups. */
  group?: number;
}

const WINDOWS_QUERY =
  "Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object { $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToFileTimeUtc() -join ' ' }";

export function listingCommand(platform: NodeJS.Platform): string[] {
  return platform === "win32"
    ? ["powershell.exe", "-NoProfile", "-NonInteractive", "-Command", WINDOWS_QUERY]
    : ["env", "LC_ALL=C", "TZ=UTC", "ps", "-A", "-o", "pid=,ppid=,pgid=,stat=,lstart="];
}

export function parseListing(output: string, platform: NodeJS.Platform): Row[] {
  const records = output.split("\n").map((line) => line.trim().split(/\s+/));
  return records.flatMap(([pid, parent, ...rest]): Row[] => {
    const ids = { pid: Number(pid), parent: Number(parent) };
    if (!rest.length) return [];
    if (platform === "win32") return [{ ...ids, started: rest.join(" ") }];
    const [group, state, ...started] = rest;
    return state?.startsWith("Z") ? [] : [{ ...ids, group: Number(group), started: started.join(" ") }];
  });
}

/** Containers often have no `ps`. */
function readProc(): Row[] {
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").slice(0, 8);
  return readdirSync("/proc").flatMap((pid): Row[] => {
    try {
      const line = /^\d+$/.test(pid) ? readFileSync(`/proc/${pid}/stat`, "utf8") : "";
      const fields = line.slice(line.lastIndexOf(")") + 2).split(" ");
      // The first thread of a process that is still ending looks dead, while the others keep its port open.
      if (!line || (fields[0] === "Z" && fields[17] === "1")) return [];
      return [
        { pid: Number(pid), parent: Number(fields[1]), group: Number(fields[2]), started: `${boot} ${fields[19]}` },
      ];
    } catch {
      // It ended while the list was being read.
      return [];
    }
  });
}

async function processTable(): Promise<Row[]> {
  if (process.platform === "linux") return readProc();
  const { ok, stdout, stderr } = await runProgram(listingCommand(process.platform));
  if (!ok) throw new Refusal("unavailable", `Cannot list this machine's processes.\n${lastLines(stderr)}`);
  return parseListing(stdout, process.platform);
}

/** A process that has ended already matches nothing, but its id still stands for its group. */
export async function identify(pid: number): Promise<Member> {
  const started = (await processTable()).find((row) => row.pid === pid)?.started ?? "";
  return { pid, started };
}

/** What a process that has ended left running in its group. */
export async function leftBehind(pid: number): Promise<Row[]> {
  const table = await processTable();
  return table.some((row) => row.pid === pid) ? [] : table.filter(({ group }) => group === pid);
}

/** Those of `known` that still run, with their descendants and the process groups that any of them founded. */
export function treeIn(table: Row[], known: Member[]): Row[] {
  const isKnown = (row: Row): boolean => known.some(({ pid, started }) => pid === row.pid && started === row.started);
  const tree = new Set(table.filter(isKnown));
  for (const member of tree) {
    const ownsGroup = [member, ...known].some(({ pid }) => pid === member.group);
    for (const row of table) {
      // Windows keeps a dead parent's id, so an older process can seem to be the child of a newer one.
      const isChild = row.parent === member.pid && (row.group !== undefined || row.started >= member.started);
      if (isChild || (ownsGroup && row.group === member.group)) tree.add(row);
    }
  }
  return [...tree];
}

export async function treeOf(known: Member[]): Promise<Row[]> {
  return treeIn(await processTable(), known);
}

/** Asks the whole tree to end, and after `graceMs` forces it. Returns once none of it is left. */
export async function stopTree(known: Member[], graceMs: number): Promise<void> {
  let tree = await treeOf(known);
  const endsWith = (signal: NodeJS.Signals | undefined) => async (): Promise<boolean> => {
    if (signal) for (const { pid } of tree) signalProcess(pid, signal);
    // A member may have started another process meanwhile.
    if (tree.length) tree = await treeOf([...known, ...tree]);
    return tree.length === 0;
  };
  for (const { pid } of tree) signalProcess(pid, "SIGTERM");
  if (await poll(endsWith(undefined), { everyMs: 25, timeoutMs: graceMs })) return;
  if (await poll(endsWith("SIGKILL"), { everyMs: 25, timeoutMs: 10_000 })) return;
  throw new Refusal("timeout", `Process ${tree.map(({ pid }) => pid).join(", ")} will not end.`);
}
