// The functions of Windows that process control needs. Importing this on another system fails.
import { allocate, openLibrary } from "../../../../base/runtime/native.ts";

export const ntdll = openLibrary("ntdll.dll", {
  NtQuerySystemInformation: ["u32", "u32", "buffer", "u32", "buffer"],
});

export const kernel32 = openLibrary("kernel32.dll", {
  AssignProcessToJobObject: ["i32", "u64", "u64"],
  CloseHandle: ["i32", "u64"],
  CreateFileW: ["u64", "buffer", "u32", "u32", "buffer", "u32", "u32", "u64"],
  CreateJobObjectW: ["u64", "buffer", "buffer"],
  CreateProcessW: ["i32", "buffer", "buffer", "buffer", "buffer", "i32", "u32", "buffer", "buffer", "buffer", "buffer"],
  DeleteProcThreadAttributeList: ["i32", "buffer"],
  FormatMessageW: ["u32", "u32", "buffer", "u32", "u32", "buffer", "u32", "buffer"],
  GetLastError: ["u32"],
  InitializeProcThreadAttributeList: ["i32", "buffer", "u32", "u32", "buffer"],
  OpenJobObjectW: ["u64", "u32", "i32", "buffer"],
  QueryInformationJobObject: ["i32", "u64", "u32", "buffer", "u32", "buffer"],
  ResumeThread: ["u32", "u64"],
  SetHandleInformation: ["i32", "u64", "u32", "u32"],
  SetInformationJobObject: ["i32", "u64", "u32", "buffer", "u32"],
  UpdateProcThreadAttribute: ["i32", "buffer", "u32", "u64", "buffer", "u64", "buffer", "buffer"],
});

/** Text as Windows takes it: UTF-16, ending in a zero. */
export function wide(text: string): Buffer {
  const bytes = allocate(2 * text.length + 2);
  bytes.write(text, "utf16le");
  return bytes;
}

const FROM_SYSTEM_WITHOUT_INSERTS = 0x1200;

/** Why the call just before this one failed, in Windows' words. */
export function lastError(): Error {
  const code = kernel32.GetLastError();
  const text = allocate(1024);
  const length = kernel32.FormatMessageW(FROM_SYSTEM_WITHOUT_INSERTS, null, code, 0, text, text.length / 2, null);
  return new Error(`${text.toString("utf16le", 0, 2 * length).replace(/[.\s]+$/, "")} (Windows error ${code})`);
}
