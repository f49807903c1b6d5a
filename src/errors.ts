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
