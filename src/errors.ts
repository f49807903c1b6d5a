/**
 * Something the caller can put right: the message names the cause and the next step.
 * Any other exception is a bug of ours, and is reported as one.
 */
export class Refusal extends Error {
  override readonly name: string = "Refusal";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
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

export function explain(error: unknown): string {
  // A full disk or a forbidden folder is the user's to mend, and the system's message names the path.
  if (error instanceof Refusal || /^E[A-Z]+$/.test(codeOf(error) ?? "")) return messageOf(error);
  return `This is a bug in comfy-easel; please report it. ${(error as Error | undefined)?.stack ?? messageOf(error)}`;
}
