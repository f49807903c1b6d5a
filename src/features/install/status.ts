// What `status` knows of the local install. It starts no Python.
import { Refusal } from "../../base/errors.ts";
import type { Context } from "../../services/context.ts";
import { type Interrupted, Journal } from "./journal.ts";
import { findRoot } from "./locate.ts";
import { ownProcess } from "./process/record.ts";

export interface InstallStatus {
  /** Of the ComfyUI that we started, while it runs. */
  pid?: number;
  interrupted?: Interrupted;
  /** Why the install could not be looked at. */
  refusal?: Refusal;
}

export async function installStatus(context: Context): Promise<InstallStatus> {
  const status: InstallStatus = {};
  try {
    status.pid = (await ownProcess(context))?.pid;
    if (context.comfy.server.install.root)
      status.interrupted = await new Journal(await findRoot(context), context.state).interrupted();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    status.refusal = error;
  }
  return status;
}
