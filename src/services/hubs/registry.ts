// The Comfy Registry, where node packs are published. It calls a pack a "node", and a node a "comfy node".
import { Refusal } from "../../base/errors.ts";
import { readBytes } from "../../base/net/body.ts";
import { HttpError, ifFound } from "../../base/net/errors.ts";
import { type Peer, send } from "../../base/net/send.ts";
import type { Settings } from "../../base/settings.ts";
import { listSome, quote } from "../../base/text.ts";
import type { Machine, Supported } from "./release-support.ts";
import { askService, hopCheckFor, type Service } from "./service.ts";

const CLASSES_PER_PAGE = 100;
const MAX_CLASS_PAGES = 20;

/** The text in these records is the publisher's, so quote it. */
export interface RegistryPack {
  id: string;
  name?: string;
  description?: string;
  repository?: string;
  publisher?: { id?: string; name?: string };
  downloads?: number;
  github_stars?: number;
  status?: string;
  latest_version?: Release;
}

export interface Release extends Supported {
  version: string;
  downloadUrl?: string;
  dependencies?: string[];
  deprecated?: boolean;
  status?: string;
  changelog?: string;
}

/** What the person should know of a release before agreeing to it. */
export interface Caveats {
  /** The newest release, where "latest" gave an older one. `cause` is its status, `deprecated` or `needs_newer_comfyui`. */
  passedOver?: { version: string; cause: string };
  /** What its publisher declares that it needs, and the machine lacks. */
  unmet: string[];
}

export interface RegistryClass {
  comfy_node_name: string;
  category?: string;
  description?: string;
  /** These three hold JSON as text. */
  input_types?: string;
  return_types?: string;
  return_names?: string;
  deprecated?: boolean;
}

/** `active`, `pending` (not yet scanned), `flagged`, `banned` or `deleted`. */
export function statusOf({ status }: { status?: string }): string {
  return status?.replace(/^Node(Version)?Status/, "").toLowerCase() || "active";
}

function isInstallable(record: { status?: string }): boolean {
  return ["active", "pending"].includes(statusOf(record));
}

export class Registry {
  private readonly service: Service;

  constructor(settings: Settings, signal?: AbortSignal) {
    this.service = { id: "registry", settings, signal };
  }

  async search(words: string, { limit = 10, page = 1 } = {}): Promise<{ packs: RegistryPack[]; total: number }> {
    const query = new URLSearchParams({ search: words, limit: `${limit}`, page: `${page}` });
    const found = await this.get<{ nodes?: RegistryPack[]; total?: number }>(["nodes", "search"], query);
    const packs = found?.nodes ?? [];
    return { packs, total: found?.total ?? packs.length };
  }

  /** In any case. The Registry matches an id exactly, while Manager writes it into workflows in lower case. */
  async pack(id: string): Promise<RegistryPack | undefined> {
    const exact = await this.getPack(["nodes", id]);
    if (exact || !/\w/.test(id)) return exact;
    const { packs } = await this.search(id, { limit: 100 });
    return packs.find((each) => each.id.toLowerCase() === id.toLowerCase());
  }

  /** One of the packs that define this class. */
  packOfClass(className: string): Promise<RegistryPack | undefined> {
    return this.getPack(["comfy-nodes", className, "node"]);
  }

  /** Newest first, whatever their status. `id` is in the Registry's own case. */
  async versions(id: string): Promise<Release[]> {
    const releases = (await this.get<Release[]>(["nodes", id, "versions"])) ?? [];
    const { compareVersions } = await import("../../base/semver.ts");
    return releases.sort((a, b) => compareVersions(b.version, a.version));
  }

  /** The Registry counts each such call as an install, so plans use `release`. */
  installInfo(id: string, version: string): Promise<Release | undefined> {
    return this.get(["nodes", id, "install"], new URLSearchParams({ version }));
  }

  async classes(id: string, version: string): Promise<RegistryClass[]> {
    const all: RegistryClass[] = [];
    for (let page = 1; page <= MAX_CLASS_PAGES; page++) {
      const found = await this.get<{ comfy_nodes?: RegistryClass[]; totalNumberOfPages?: number }>(
        ["nodes", id, "versions", version, "comfy-nodes"],
        new URLSearchParams({ page: `${page}`, limit: `${CLASSES_PER_PAGE}` }),
      );
      all.push(...(found?.comfy_nodes ?? []));
      if (page >= (found?.totalNumberOfPages ?? 0)) break;
    }
    return all;
  }

  /**
   * The version to install: the one asked for, or the newest that has passed the Registry's scan. Refuses a bad one.
   * The scan often flags a harmless release, so with `allowsFlagged` such a one is given if it is asked for by number.
   */
  async release(
    id: string,
    version = "latest",
    machine: Machine = {},
    allowsFlagged = false,
  ): Promise<{ pack: RegistryPack; release: Release; caveats: Caveats }> {
    const pack = await this.pack(id);
    if (!pack)
      throw new Refusal("not_found", `The Registry has no pack ${quote(id)}. Search with comfyui_find_extensions.`);
    if (!isInstallable(pack))
      throw new Refusal("not_allowed", `The Registry lists ${quote(pack.id)} as ${statusOf(pack)}.`);
    const all = await this.versions(pack.id);
    const { needsNewerComfy, unmetBy } = await import("./release-support.ts");
    const drawbackOf = (each: Release): string | undefined => {
      if (statusOf(each) !== "active") return statusOf(each);
      if (each.deprecated) return "deprecated";
      return needsNewerComfy(each, machine) ? "needs_newer_comfyui" : undefined;
    };
    const usable = all.filter(isInstallable);
    const current = usable.filter((each) => !each.deprecated);
    const release =
      version === "latest"
        ? (all.find((each) => !drawbackOf(each)) ??
          current.find((each) => statusOf(each) === "active") ??
          current[0] ??
          usable[0] ??
          all[0])
        : all.find((each) => each.version === version.replace(/^v/, ""));
    const isFlagged = release !== undefined && statusOf(release) === "flagged";
    if (release && (isInstallable(release) || (isFlagged && allowsFlagged && version !== "latest"))) {
      const newest = all.find((each) => statusOf(each) !== "deleted") ?? release;
      const cause = version === "latest" && newest !== release && drawbackOf(newest);
      const passedOver = cause ? { version: newest.version, cause } : undefined;
      return { pack, release, caveats: { passedOver, unmet: unmetBy(release, machine) } };
    }
    const cause = release
      ? `The Registry lists ${quote(pack.id)} ${release.version} as ${statusOf(release)}, so it is refused.`
      : `${quote(pack.id)} has no released version ${quote(version)}.`;
    const wayPast = isFlagged ? ` The user can approve it in comfyui_manage_extension, with that version.` : "";
    throw new Refusal(
      release ? "not_allowed" : "not_found",
      `${cause} Installable versions: ${listSome(usable.map((each) => each.version)) || "none"}.${wayPast}`,
    );
  }

  /** The bytes at a release's `downloadUrl`. `what` names the release. */
  fetchArchive(url: URL, what: string, maxBytes: number): Promise<Uint8Array> {
    const cannot = `Cannot fetch ${what} from ${url.host}`;
    const peer: Peer = {
      checkHop: hopCheckFor(this.service),
      retriesDrops: true,
      silent: (_, detail) => `${cannot}: ${detail}.`,
      failed: ({ status }) => new HttpError(`${cannot}: it answered ${status}.`, status, ""),
    };
    return send(url, peer, { signal: this.service.signal }, ({ response }) =>
      readBytes(response, maxBytes, `The archive of ${what}`),
    );
  }

  private async getPack(path: string[]): Promise<RegistryPack | undefined> {
    const pack = await this.get<RegistryPack>(path);
    return pack?.id ? pack : undefined;
  }

  private async get<T>(path: string[], query?: URLSearchParams): Promise<T | undefined> {
    // An address drops such segments, and would then name another route.
    if (path.some((part) => /^\.{0,2}$/.test(part))) return undefined;
    return ifFound(
      askService<T>(this.service, `/${path.map(encodeURIComponent).join("/")}${query ? `?${query}` : ""}`),
    );
  }
}
