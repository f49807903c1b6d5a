// The servers that the settings name, each with a client of its own, and turning a call to one of them.
import { Refusal, unlessRefused } from "../base/errors.ts";
import { serverName } from "../base/server-names.ts";
import type { Settings } from "../base/settings.ts";
import { quote } from "../base/text.ts";
import { Comfy } from "./comfy/index.ts";
import type { Services } from "./context.ts";
import type { State } from "./store/state.ts";

type Reach = Pick<Services, "settings" | "comfy">;

/** Refuses a name that no server has. */
export function settingsOfServer(settings: Settings, given = settings.serverName): Settings {
  if (given === settings.serverName) return settings;
  const name = unlessRefused(() => serverName(given)) ?? "";
  if (settings.serverNames.includes(name)) return settings.ofServer(name);
  const next = settings.fileChanged()
    ? "The settings have changed since comfy-easel started: restart it."
    : "Add one with: comfy-easel configure --server NAME --url ADDRESS";
  throw new Refusal(
    "not_found",
    `There is no server ${quote(given)}, only ${settings.serverNames.join(", ")}. ${next}`,
  );
}

export class Servers {
  private readonly opened = new Map<string, Reach>();

  constructor(
    private readonly settings: Settings,
    private readonly state: State,
    private readonly mockUrl?: string,
  ) {}

  /** The default one is first. */
  get names(): readonly string[] {
    return this.settings.serverNames;
  }

  named(given: string): Reach {
    const settings = settingsOfServer(this.settings, given);
    const reach = this.opened.get(settings.serverName) ?? this.open(settings);
    this.opened.set(settings.serverName, reach);
    return reach;
  }

  close(): void {
    for (const { comfy } of this.opened.values()) comfy.close();
  }

  private open(settings: Settings): Reach {
    const comfy = new Comfy(settings, this.mockUrl, {
      named: (name) => this.named(name).comfy,
      openJobs: async (key) =>
        (await import("./store/owners.ts")).openRuns(this.state.database, key).map(({ jobId }) => jobId),
    });
    return { settings, comfy };
  }
}

/** The same services or call, with that server's settings and client in place of the present ones. */
export function onServer<S extends Services>(name: string, services: S): S {
  return { ...services, ...services.servers.named(name) };
}

/** The same for the `key` in a record. Nothing changes if no server has it any more. */
export function onServerOf<S extends Services>(key: string | undefined, services: S): S {
  const { servers } = services;
  const hasKey = ({ comfy }: Reach): boolean => unlessRefused(() => comfy.server.key) === key;
  if (!key || hasKey(services)) return services;
  const name = servers.names.find((each) => hasKey(servers.named(each)));
  return name ? onServer(name, services) : services;
}
