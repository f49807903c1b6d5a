// Starting a program that outlives us, which `spawn` cannot do well on Windows. Its `detached` leaves the program
// without a console, so the Python behind a venv or a batch file opens a visible one and writes there, not to the log.
// Here the program gets a console without a window, which its children share.
import { toNamespacedPath } from "node:path";
import { addressOf, allocate } from "../../../../base/runtime/native.ts";
import type { Env } from "../../../../base/settings.ts";
import { kernel32, lastError, wide } from "./api.ts";

const CREATE = {
  suspended: 0x4,
  unicodeEnvironment: 0x400,
  extendedStartupInfo: 0x80000,
  breakawayFromJob: 0x1000000,
  noWindow: 0x8000000,
};
const HANDLE_FLAG_INHERIT = 1;

const FILE = { read: 0x80000000, write: 0x40000080, shareAll: 7, createAlways: 2, openExisting: 3 };
const INVALID_HANDLE = 2n ** 64n - 1n;

function openFile(path: string, access: number, disposition: number): bigint {
  const handle = kernel32.CreateFileW(wide(path), access, FILE.shareAll, null, disposition, 0, 0n);
  if (handle === INVALID_HANDLE) throw lastError();
  return handle;
}

const JOB_LIMITS = { kind: 9, bytes: 144, flagsAt: 16, breakawayOk: 0x800 };

/**
 * A job object holds all of a process's descendants, also those whose parent has ended. Its name lasts while anyone has
 * a handle, so ours is never closed and the program inherits one.
 */
function createJob(name: string): bigint {
  const job = kernel32.CreateJobObjectW(null, wide(name));
  if (!job) throw lastError();
  // Without this, a program that asks to leave the job, as browsers do, would fail to start.
  const limits = allocate(JOB_LIMITS.bytes);
  limits.writeUInt32LE(JOB_LIMITS.breakawayOk, JOB_LIMITS.flagsAt);
  kernel32.SetInformationJobObject(job, JOB_LIMITS.kind, limits, limits.length);
  return job;
}

const STARTUP = { bytes: 112, flagsAt: 60, useStdHandles: 0x100, stdHandlesAt: 80, attributesAt: 104 };
const ATTRIBUTE_HANDLE_LIST = 0x20002n;

function handleArray(handles: bigint[]): Buffer {
  return Buffer.from(new BigUint64Array(handles).buffer);
}

/**
 * Calls `create` with a STARTUPINFOEX. Only the given handles are inherited: a client would wait for ever on a pipe of
 * ours that ComfyUI kept open.
 */
function withStartupInfo<T>(input: bigint, output: bigint, job: bigint, create: (info: Buffer) => T): T {
  const inherited = [input, output, job];
  for (const handle of inherited) kernel32.SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  const [list, attributes] = [handleArray(inherited), allocate(256)];
  kernel32.InitializeProcThreadAttributeList(attributes, 1, 0, handleArray([BigInt(attributes.length)]));
  kernel32.UpdateProcThreadAttribute(attributes, 0, ATTRIBUTE_HANDLE_LIST, list, BigInt(list.length), null, null);
  const info = allocate(STARTUP.bytes);
  info.writeUInt32LE(STARTUP.bytes);
  info.writeUInt32LE(STARTUP.useStdHandles, STARTUP.flagsAt);
  handleArray([input, output, output]).copy(info, STARTUP.stdHandlesAt);
  info.writeBigUInt64LE(addressOf(attributes), STARTUP.attributesAt);
  try {
    return create(info);
  } finally {
    kernel32.DeleteProcThreadAttributeList(attributes);
    // Windows read the list through a pointer, so it had to be in use until here.
    list.fill(0);
    kernel32.SetHandleInformation(job, HANDLE_FLAG_INHERIT, 0);
  }
}

function environmentBlock(env: Env): Buffer {
  const entries = Object.entries(env).filter(([, value]) => value !== undefined);
  entries.sort(([a], [b]) => (a.toUpperCase() < b.toUpperCase() ? -1 : 1));
  return wide(entries.map(([name, value]) => `${name}=${value}\0`).join(""));
}

/** Gives the new process's id, and the name of the job object that holds it. */
export function spawnInJob(line: string, cwd: string, env: Env, log: string): { pid: number; job: string } {
  const name = `comfy-easel-${crypto.randomUUID()}`;
  const job = createJob(name);
  const output = openFile(toNamespacedPath(log), FILE.write, FILE.createAlways);
  const input = openFile("NUL", FILE.read, FILE.openExisting);
  const toClose = [input, output];
  try {
    const made = allocate(24);
    const flags = CREATE.suspended | CREATE.unicodeEnvironment | CREATE.extendedStartupInfo | CREATE.noWindow;
    withStartupInfo(input, output, job, (info) => {
      const create = (more: number): number =>
        kernel32.CreateProcessW(
          null,
          wide(line),
          null,
          null,
          1,
          flags | more,
          environmentBlock(env),
          wide(cwd),
          info,
          made,
        );
      // A client may keep us in a job that ends with it, and need not let anyone leave.
      if (!create(CREATE.breakawayFromJob) && !create(0)) throw lastError();
    });
    const [child, thread] = [made.readBigUInt64LE(0), made.readBigUInt64LE(8)];
    toClose.push(child, thread);
    kernel32.AssignProcessToJobObject(job, child);
    kernel32.ResumeThread(thread);
    return { pid: made.readUInt32LE(16), job: name };
  } finally {
    for (const handle of toClose) kernel32.CloseHandle(handle);
  }
}
