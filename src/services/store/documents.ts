// Prompts and workflows in the database. Runs of one workflow differ in a few values, so it is stored once,
// compressed, and each run keeps only the pieces of its text that differ.
import { createHash } from "node:crypto";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Database } from "./database.ts";

/** JSON cut here falls into pieces of about a node each. */
const SEAM = "},";
/** A text that differs by more than this many characters, and by more than this share, is stored anew. */
const MOST_CHANGE = { characters: 1000, share: 0.2 };

/** The stored document's id, then each piece that differs, by its index. */
type Delta = [document: number, ...changes: [index: number, piece: string][]];

/** The last documents that were unpacked, by their packed bytes, so that a run does not inflate its workflow again. */
const unpacked = new Map<string, string[]>();
const UNPACKED_KEPT = 4;

function piecesOf(body: Uint8Array): string[] {
  const key = body.toBase64();
  const pieces = unpacked.get(key) ?? inflateRawSync(body).toString().split(SEAM);
  unpacked.set(key, pieces);
  if (unpacked.size > UNPACKED_KEPT) unpacked.delete(unpacked.keys().next().value as string);
  return pieces;
}

/** Gives what `loadDocument` needs to put `text` together again. Texts with one `name` are likely to be alike. */
export function storeDocument(database: Database, name: string, text: string): string {
  const pieces = text.split(SEAM);
  const family = createHash("sha256").update(`${pieces.length} ${name}`).digest().subarray(0, 16);
  const like = database.get<{ id: number; body: Uint8Array }>(
    "SELECT id, body FROM documents WHERE family = ? ORDER BY id DESC LIMIT 1",
    family,
  );
  if (like) {
    const stored = piecesOf(like.body);
    const changes = pieces.flatMap((piece, index) => (piece === stored[index] ? [] : [[index, piece]]));
    const delta = JSON.stringify([like.id, ...changes]);
    if (delta.length <= Math.max(MOST_CHANGE.characters, text.length * MOST_CHANGE.share)) return delta;
  }
  return `[${database.run("INSERT INTO documents (family, body) VALUES (?, ?)", family, deflateRawSync(text)).rowId}]`;
}

export function loadDocument(database: Database, delta: string): string | undefined {
  const [id, ...changes] = JSON.parse(delta) as Delta;
  const stored = database.get<{ body: Uint8Array }>("SELECT body FROM documents WHERE id = ?", id);
  if (!stored) return undefined;
  const pieces = [...piecesOf(stored.body)];
  for (const [index, piece] of changes) pieces[index] = piece;
  return pieces.join(SEAM);
}
