// What opens when the program is started with no arguments in a terminal, as by a double click.
import { configure } from "./configure.ts";
import { configureClients } from "./configure-clients.ts";
import { doctor } from "./doctor.ts";
import { install } from "./install.ts";
import { installBridge, uninstallBridge } from "./install-bridge.ts";
import { Dialog } from "./setup/dialog.ts";

const ACTIONS = {
  install: (dialog) => install(dialog, {}),
  configure: (dialog) => configure(dialog, {}),
  addClients: (dialog) => configureClients(dialog, {}),
  removeClients: (dialog) => configureClients(dialog, { remove: true }),
  addBridge: (dialog) => installBridge(dialog),
  removeBridge: (dialog) => uninstallBridge(dialog),
  doctor,
} satisfies Record<string, (dialog: Dialog) => Promise<void>>;

const ITEMS = [...(Object.keys(ACTIONS) as (keyof typeof ACTIONS)[]), "quit"] as const;

/** Comes back after each action, even a failed one: a window opened by a double click closes with the program. */
export async function menu(): Promise<void> {
  for (;;) {
    const dialog = new Dialog({});
    const choices = ITEMS.map((value) => ({ value, label: dialog.t.menu[value] }));
    const item = await dialog.pickOne(dialog.t.menu.title, choices).catch(() => "quit" as const);
    if (item === "quit") return;
    await dialog.attempt(() => ACTIONS[item](dialog));
  }
}
