// Windows' processes, straight from the system.
import { Refusal } from "../../../../base/errors.ts";
import { addressOf, allocate } from "../../../../base/runtime/native.ts";
import type { Row } from "../table.ts";
import { kernel32, ntdll, wide } from "./api.ts";

const SYSTEM_PROCESS_INFORMATION = 5;
const STATUS_INFO_LENGTH_MISMATCH = 0xc0000004;
/** Where the fields lie in each process's entry. */
const AT = { next: 0, threads: 4, created: 32, nameBytes: 56, name: 64, pid: 80, parent: 88 };

function snapshot(bytes = 1 << 20): Buffer {
  const buffer = allocate(bytes);
  const status = ntdll.NtQuerySystemInformation(SYSTEM_PROCESS_INFORMATION, buffer, bytes, null);
  if (status === STATUS_INFO_LENGTH_MISMATCH) return snapshot(2 * bytes);
  if (status) throw new Refusal("unavailable", `Cannot list this machine's processes (0x${status.toString(16)}).`);
  return buffer;
}

export function listProcesses(): Row[] {
  const buffer = snapshot();
  const start = addressOf(buffer);
  const rows: Row[] = [];
  for (let entry = buffer, more = true; more; entry = entry.subarray(entry.readUInt32LE(AT.next))) {
    more = entry.readUInt32LE(AT.next) > 0;
    const nameBytes = entry.readUInt16LE(AT.nameBytes);
    // One without threads has ended, and one without a name is the idle process.
    if (!entry.readUInt32LE(AT.threads) || !nameBytes) continue;
    const name = Number(entry.readBigUInt64LE(AT.name) - start);
    rows.push({
      pid: entry.readUInt32LE(AT.pid),
      parent: entry.readUInt32LE(AT.parent),
      // Stored records have it in whole microseconds.
      started: String((entry.readBigUInt64LE(AT.created) / 10n) * 10n),
      program: buffer.toString("utf16le", name, name + nameBytes),
    });
  }
  return rows;
}

const JOB_OBJECT_QUERY = 4;
const JOB_PROCESS_ID_LIST = 3;
const MOST_MEMBERS = 4096;

/** The ids of the processes in a job object. None once the job is gone. */
export function processesInJob(name: string): number[] {
  const job = kernel32.OpenJobObjectW(JOB_OBJECT_QUERY, 0, wide(name));
  if (!job) return [];
  const list = allocate(8 + 8 * MOST_MEMBERS);
  kernel32.QueryInformationJobObject(job, JOB_PROCESS_ID_LIST, list, list.length, null);
  kernel32.CloseHandle(job);
  return Array.from({ length: list.readUInt32LE(4) }, (_, index) => list.readUInt32LE(8 + 8 * index));
}
