// Where a workflow's JSON can be written: a file on this machine, or one in the server's user data.
import { extname } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { writeAtomic } from "../../base/files.ts";
import { HttpError } from "../../base/net/errors.ts";
import { quote } from "../../base/text.ts";
import { readForEditing } from "../../base/text-file.ts";
import type { Context } from "../../services/context.ts";
import type { Opened } from "../../services/opened.ts";
import { savedPath } from "../library/sources/server.ts";

export interface Place {
  /** The `workflow_ref` that opens it. */
  ref: string;
  /** The same for every spelling of it, and different for each server and user. */
  key: string;
  /** Its key by the server's address as typed. Undo history from before addresses had one spelling is kept under it. */
  typedKey?: string;
  onServer: boolean;
  read(): Promise<string | undefined>;
  write(text: string, overwrite: boolean): Promise<void>;
}

export function taken({ ref }: Pick<Place, "ref">): Refusal {
  return new Refusal("already_exists", `${ref} already exists. Choose another name, or pass overwrite: true.`);
}

function onServer(name: string, { comfy }: Context): Place {
  const path = savedPath(name);
  const ref = `server:${path}`;
  if (/(^|\/)\.json$/.test(path)) throw new Refusal("invalid_argument", `${quote(`server:${name}`)} has no file name.`);
  const read = (): Promise<string | undefined> => comfy.files.readUserFile(path);
  async function write(text: string, overwrite: boolean): Promise<void> {
    await comfy.files.writeUserFile(path, text, { overwrite }).catch((error: unknown) => {
      throw error instanceof HttpError && error.status === 409 ? taken({ ref }) : error;
    });
    if ((await read()) !== text)
      throw new Refusal("server_error", `The server took ${ref} but does not give it back as it was sent.`);
  }
  const { key, url, userId } = comfy.server;
  return {
    ref,
    key: [key, userId, ref].join(" "),
    typedKey: [url, userId, ref].join(" "),
    onServer: true,
    read,
    write,
  };
}

async function onDisk(name: string, { workspace }: Context): Promise<Place> {
  if (/[/\\]$/.test(name)) throw new Refusal("invalid_argument", `${quote(name)} is a folder. Add a file name.`);
  const path = await workspace.forWriting(/^\.(json|txt)$/i.test(extname(name)) ? name : `${name}.json`);
  const write = (text: string, overwrite: boolean): Promise<void> => writeAtomic(path, text, { overwrite });
  return { ref: path, key: path, onServer: false, read: () => readForEditing(path), write };
}

export async function placeAt(target: string, context: Context): Promise<Place> {
  // One letter is a Windows drive.
  const [, scheme, name = ""] = /^(\w{2,}):\s*(.*)$/s.exec(target.trim()) ?? [];
  if (scheme === undefined) return onDisk(target.trim(), context);
  if (scheme.toLowerCase() === "server") return onServer(name, context);
  throw new Refusal(
    "invalid_argument",
    `Nothing can be saved to ${quote(`${scheme}:`)}. Give a file name, or server:<name>.`,
  );
}

/** The text that the workflow was opened from, if it was opened from this very place. */
export async function readFrom(place: Place, { ref, text }: Opened, context: Context): Promise<string | undefined> {
  if (text === undefined || ref === place.ref) return text;
  const own = await placeAt(ref, context).catch(() => undefined);
  return own?.key === place.key ? text : undefined;
}
