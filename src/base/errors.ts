/** Why a call can fail. Programs and our own code branch on these, never on a message. */
export const FAILURE_CODES = {
  invalid_argument: "An argument, override or operation cannot be used as given",
  not_found: "What was named does not exist",
  ambiguous: "What was named could mean several things",
  already_exists: "It would replace something",
  conflict: "Something changed in the meantime, or is not in a state that allows this",
  invalid_workflow: "The workflow is damaged, or would not run",
  invalid_file: "A file cannot be read as what it should be",
  unsupported: "It cannot be done with this kind of file, node or server",
  limit_exceeded: "It is past one of the limits, or there is no room for it",
  not_allowed: "A guard forbids it",
  needs_consent: "Nothing was done yet; the person must agree to the plan",
  declined: "The person declined the plan",
  bad_setting: "A setting is missing or wrong",
  unavailable: "Something that it needs is absent, such as the bridge, Manager or Python",
  unreachable: "A server did not answer",
  unauthorized: "A server wants other credentials",
  server_error: "A server refused the request, or answered with something else than it should",
  timeout: "It took too long",
  busy: "Other work is in the way; try again later",
  cancelled: "It was cancelled",
  failed: "It was tried, and did not succeed",
  system: "The system refused, as for a full disk or a forbidden folder",
  bug: "A fault in comfy-easel",
} as const;

export type FailureCode = keyof typeof FAILURE_CODES;

/**
 * Something the caller can put right: the message names the cause and the next step.
 * Any other exception is a bug of ours, and is reported as one.
 */
export class Refusal extends Error {
  override readonly name: string = "Refusal";

  constructor(
    readonly code: FailureCode,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. A refusal has a `code` too, but is no system error. */
export function codeOf(error: unknown): string | undefined {
  if (error instanceof Refusal) return undefined;
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** For start-up, which must survive a bad setting so that `status` can report it. */
export function unlessRefused<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** JSON parses to any depth, but whatever then walks it runs out of stack. */
const isTooDeep = (error: unknown): boolean => error instanceof RangeError && /call stack/i.test(error.message);

export function failureCodeOf(error: unknown): FailureCode {
  if (error instanceof Refusal) return error.code;
  if (isTooDeep(error)) return "limit_exceeded";
  // A full disk or a forbidden folder is the user's to mend, and the system's message names the path.
  return /^E[A-Z]+$/.test(codeOf(error) ?? "") ? "system" : "bug";
}

export function explain(error: unknown): string {
  if (isTooDeep(error)) return "The input is nested too deeply to be read.";
  if (failureCodeOf(error) !== "bug") return messageOf(error);
  return `This is a bug in comfy-easel; please report it. ${(error as Error | undefined)?.stack ?? messageOf(error)}`;
}
