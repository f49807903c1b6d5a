// Puts together what every call of a process shares.
import { unlessRefused } from "../base/errors.ts";
import type { Settings } from "../base/settings.ts";
import type { Services } from "../services/context.ts";
import { Servers } from "../services/servers.ts";
import { State } from "../services/store/state.ts";
import { Workspace } from "../services/workspace.ts";
import { REFERENCE_KINDS, WORK_KINDS } from "./registry.ts";

export async function openServices(settings: Settings): Promise<Services> {
  const mock = unlessRefused(() => settings.MOCK) ? await (await import("../mock/index.ts")).startMock() : undefined;
  const state = new State(settings);
  const servers = new Servers(settings, state, mock?.url);
  const closers: (() => unknown)[] = [() => state.close(), () => mock?.close(), () => servers.close()];
  return {
    ...servers.named(settings.serverName),
    servers,
    state,
    references: REFERENCE_KINDS,
    workKinds: WORK_KINDS,
    detachesWork: !mock,
    workspace: new Workspace(settings, state),
    onClose: (work) => void closers.push(work),
    async close() {
      for (const work of closers.splice(0).reverse()) await work();
    },
  };
}
