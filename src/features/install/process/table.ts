// The system's processes. An id can be used again, so a process is known by its id and its start time together.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { poll } from "../../../base/async.ts";
import { messageOf, Refusal } from "../../../base/errors.ts";

export interface Member {
  pid: number;
  /** In the system's own words. */
  started: string;
  /** On Windows, the job object that it was started in, which its descendants stay in. */
  job?: string;
}

export interface Row extends Member {
  parent: number;
  /** Windows has no process groups. */
  group?: number;
  /** On Windows, the name of its executable. */
  program?: string;
}

/** The portable build opens a browser, which Windows counts as its child. A console host ends by itself. */
const NEVER_OURS =
  /^(chrome|msedge|firefox|brave|opera|vivaldi|browser|arc|zen|librewolf|waterfox|floorp|thorium|explorer|conhost)\.exe$/i;

export function parsePs(output: string): Row[] {
  return output.split("\n").flatMap((line): Row[] => {
    const [pid, parent, group, state, ...started] = line.trim().split(/\s+/);
    if (!state || state.startsWith("Z")) return [];
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), started: started.join(" ") }];
  });
}

async function askPs(): Promise<Row[]> {
  const args = ["LC_ALL=C", "TZ=UTC", "ps", "-A", "-o", "pid=,ppid=,pgid=,stat=,lstart="];
  const { stdout } = await promisify(execFile)("env", args, { maxBuffer: Infinity }).catch((error: unknown) => {
    throw new Refusal("unavailable", `Cannot list this machine's processes: ${messageOf(error)}`);
  });
  return parsePs(stdout);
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
  return process.platform === "win32" ? (await import("./windows/list.ts")).listProcesses() : askPs();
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

/** Those of `known` and `inJobs` that still run, with their descendants and the process groups that any of them founded. */
export function treeIn(all: Row[], known: Member[], inJobs: number[] = []): Row[] {
  const table = all.filter(({ program = "" }) => !NEVER_OURS.test(program));
  const isKnown = (row: Row): boolean => known.some(({ pid, started }) => pid === row.pid && started === row.started);
  const tree = new Set(table.filter((row) => isKnown(row) || inJobs.includes(row.pid)));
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
  const jobs = known.flatMap(({ job }) => job ?? []);
  if (!jobs.length) return treeIn(await processTable(), known);
  const { listProcesses, processesInJob } = await import("./windows/list.ts");
  // Asked before and after, since one process may be handing over to the next at this very moment.
  const [before, table, after] = [jobs.flatMap(processesInJob), listProcesses(), jobs.flatMap(processesInJob)];
  return treeIn(table, known, [...before, ...after]);
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It ended by itself meanwhile. Callers look again to see what is left.
  }
}

/** Asks the whole tree to end, and after `graceMs` forces it; Windows can only force. Returns once none of it is left. */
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
