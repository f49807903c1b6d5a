// A token stands for one plan, once, for an hour.
import type { State } from "../store/state.ts";

const TOKENS = "consent";
export const TOKEN_LIFE_MS = 60 * 60_000;

interface Token {
  subject: string;
  expires: number;
}

/** A damaged token is no token. */
const read = (state: State, id: string): Promise<Token | undefined> =>
  state.read<Token>(TOKENS, id).catch(() => undefined);

export async function issueToken(state: State, subject: string): Promise<string> {
  for (const id of await state.ids(TOKENS)) {
    if (((await read(state, id))?.expires ?? 0) < Date.now()) await state.remove(TOKENS, id);
  }
  const id = crypto.randomUUID().slice(-12);
  await state.write(TOKENS, id, { subject, expires: Date.now() + TOKEN_LIFE_MS } satisfies Token);
  return id;
}

export async function redeemToken(state: State, id: string, subject: string): Promise<boolean> {
  const token = await read(state, id);
  if (token?.subject !== subject || token.expires <= Date.now()) return false;
  // Windows lets two callers delete one file at once, and both would have the token.
  return state.locked(TOKENS, () => state.remove(TOKENS, id));
}
