// Where `comfy-easel gallery` is listening, so that other processes can link to it.
import { isAlive } from "../../base/process.ts";
import type { Services } from "../../services/context.ts";

const RECORD = ["gallery", "address"] as const;

interface Address {
  /** With its token. */
  url: string;
  pid: number;
}

/** Until the services close. */
export async function publishAddress(url: string, { state, onClose }: Services): Promise<void> {
  await state.write(...RECORD, { url, pid: process.pid } satisfies Address);
  onClose(async () => (await state.read<Address>(...RECORD))?.pid === process.pid && state.remove(...RECORD));
}

export async function galleryAddress({ state }: Services): Promise<string | undefined> {
  const address = await state.read<Address>(...RECORD).catch(() => undefined);
  return address && isAlive(address.pid) ? address.url : undefined;
}
