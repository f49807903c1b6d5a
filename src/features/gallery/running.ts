// What a running `comfy-easel gallery` tells other processes: where it listens, and what the person has done there.
import { isAlive } from "../../base/process.ts";
import type { Services } from "../../services/context.ts";
import { NOTES_KEPT } from "./facts.ts";

const RECORD = ["gallery", "running"] as const;

export interface Running {
  /** With its token. */
  url: string;
  pid: number;
  /** What no assistant has been told yet. */
  notes: string[];
}

/** Until the services close. */
export async function publishAddress(url: string, { state, onClose }: Services): Promise<void> {
  await state.write(...RECORD, { url, pid: process.pid, notes: [] } satisfies Running);
  onClose(async () => (await state.read<Running>(...RECORD))?.pid === process.pid && state.remove(...RECORD));
}

async function changeNotes(change: (notes: string[]) => string[], { state }: Services): Promise<void> {
  await state.locked(RECORD.join("-"), async () => {
    const running = await state.read<Running>(...RECORD);
    if (running) await state.write(...RECORD, { ...running, notes: change(running.notes) });
  });
}

export function leaveNote(note: string, services: Services): Promise<void> {
  return changeNotes((notes) => [...notes, note].slice(-NOTES_KEPT), services);
}

/** Undefined unless a gallery is running. Each note is given out once. */
export async function hearFromGallery(services: Services): Promise<Running | undefined> {
  const running = await services.state.read<Running>(...RECORD);
  if (!running || !isAlive(running.pid)) return undefined;
  if (running.notes.length === 0) return running;
  await changeNotes((notes) => {
    running.notes = notes;
    return [];
  }, services);
  return running;
}
