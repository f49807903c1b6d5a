// The scripts that a server's node packs add to its editor, and which of them could touch a node.
import { pool } from "../../base/async.ts";
import { sha256 } from "../../base/hash.ts";
import { HttpError, ifFound } from "../../base/net/errors.ts";
import { VERSION } from "../../base/version.ts";
import { NODE_FOLDER } from "../../bridge/files.ts";
import type { Http } from "../comfy/http.ts";
import type { Comfy } from "../comfy/index.ts";
import type { Services } from "../context.ts";

const LIFE_MS = 60_000;
const DAY_MS = 86_400_000;
const REQUESTS_AT_ONCE = 8;
const SCRIPT_FOLDER = /^\/extensions\/([^/]+)\//;

/** A node type, and the folder in `custom_nodes` that defines it, if one does. */
export interface NodeKind {
  type: string;
  nodePack?: string;
}

interface Folder {
  texts: string[];
  version: string;
}

/** Stored, because finding these means reading every script. */
interface Mentions {
  /** They are found anew each day, and when a script comes or goes. */
  validFor: string;
  foldersByType: [string, string[]][];
}

/** A pack's scripts are served under its folder's name or its project's, which differ in little but spelling. */
const plainName = (name: string): string => name.toLowerCase().replace(/comfy(ui)?|[^a-z0-9]/g, "");

const names = (text: string, type: string): boolean =>
  text.includes(type) && [..."\"'`"].some((mark) => text.includes(mark + type + mark));

/** Empty for a file that the server will not give, which its editor does without too. */
async function textOf(http: Http, path: string): Promise<string> {
  try {
    return await (await http.editorFile(path)).text();
  } catch (error) {
    if (error instanceof HttpError) return "";
    throw error;
  }
}

export class ServedScripts {
  readonly hasEditor: boolean;
  /** Changes with the frontend and with our own version, either of which voids what the editor has said. */
  readonly frontend: string;
  private readonly listing: string;
  private readonly folders = new Map<string, Promise<Folder>>();
  private readonly texts = new Map<string, string>();
  private mentions?: Promise<Map<string, string[]>>;

  constructor(
    private readonly services: Services,
    private readonly paths: Map<string, string[]>,
    page: string,
    private readonly history: History,
  ) {
    this.hasEditor = /<script/i.test(page);
    this.frontend = sha256(`${VERSION} ${services.comfy.server.key} ${page}`);
    this.listing = sha256(`${this.frontend} ${[...paths.values()]}`);
  }

  /** Changes whenever a page that loaded earlier may hold other scripts or definitions. */
  get generation(): string {
    return `${this.listing} ${this.history.changes}`;
  }

  /** By type, the folders of its own pack and of every script that names it. Types without any are left out. */
  async touching(kinds: NodeKind[]): Promise<Map<string, string[]>> {
    if (this.paths.size === 0) return new Map();
    const mentions = await this.mentionsOf(kinds.map(({ type }) => type));
    const entries = kinds.map(({ type, nodePack }): [string, string[]] => {
      const own = [...this.paths.keys()].filter((folder) => nodePack && plainName(folder) === plainName(nodePack));
      return [type, [...new Set([...own, ...(mentions.get(type) ?? [])])].sort()];
    });
    return new Map(entries.filter(([, folders]) => folders.length > 0));
  }

  /** A pack's version is the hash of its scripts, since many packs have no other. */
  versionsOf(folders: string[]): Promise<string[]> {
    return Promise.all(folders.map(async (folder) => (await this.read(folder)).version));
  }

  alreadyRead(path: string): string | undefined {
    return this.texts.get(path);
  }

  private async mentionsOf(types: string[]): Promise<Map<string, string[]>> {
    const { state, comfy } = this.services;
    const place = ["editor-scripts", sha256(comfy.server.key)] as const;
    const validFor = (): string => `${this.listing} ${Math.floor(Date.now() / DAY_MS)}`;
    this.mentions ??= state.read<Mentions>(...place).then(
      (stored) => new Map(stored?.validFor === validFor() ? stored.foldersByType : []),
      () => new Map(),
    );
    const mentions = await this.mentions;
    const unknown = types.filter((type) => !mentions.has(type));
    if (unknown.length === 0) return mentions;
    const all = await pool(this.paths.keys(), 4, async (folder) => ({ folder, ...(await this.read(folder)) }));
    for (const type of unknown)
      mentions.set(
        type,
        all.flatMap(({ folder, texts }) => (texts.some((text) => names(text, type)) ? folder : [])),
      );
    await state.write(...place, { validFor: validFor(), foldersByType: [...mentions] } satisfies Mentions);
    return mentions;
  }

  private read(folder: string): Promise<Folder> {
    const { history } = this;
    const readOne = async (path: string): Promise<string> => {
      const text = await textOf(this.services.comfy.http, path);
      this.texts.set(path, text);
      return text;
    };
    const reading =
      this.folders.get(folder) ??
      pool(this.paths.get(folder) ?? [], REQUESTS_AT_ONCE, readOne).then((texts) => {
        const version = sha256(texts.join("\n"));
        if ((history.versions.get(folder) ?? version) !== version) history.changes++;
        history.versions.set(folder, version);
        return { texts, version };
      });
    this.folders.set(folder, reading);
    reading.catch(() => this.folders.delete(folder));
    return reading;
  }
}

/** What this process has seen of one server's scripts. */
interface History {
  versions: Map<string, string>;
  changes: number;
  latest?: { at: number; scripts: Promise<ServedScripts | undefined> };
}

const histories = new WeakMap<Comfy, History>();

function historyOf(comfy: Comfy): History {
  const known = histories.get(comfy);
  if (known) return known;
  const history: History = { versions: new Map(), changes: 0 };
  histories.set(comfy, history);
  comfy.socket.on("lost", () => Object.assign(history, { changes: history.changes + 1, latest: undefined }));
  return history;
}

async function list(services: Services, history: History): Promise<ServedScripts | undefined> {
  const { http, server } = services.comfy;
  // Comfy Cloud's editor is behind a sign-in.
  const listed = server.dialect === "cloud" ? undefined : await ifFound(http.json<unknown>("/api/extensions"));
  if (!Array.isArray(listed)) return undefined;
  const paths = Map.groupBy(listed.map(String).sort(), (path) => SCRIPT_FOLDER.exec(path)?.[1] ?? "core");
  for (const folder of ["core", NODE_FOLDER]) paths.delete(folder);
  return new ServedScripts(services, paths, await textOf(http, "/"), history);
}

/** Undefined where the server does not tell. */
export function servedScripts(services: Services): Promise<ServedScripts | undefined> {
  const history = historyOf(services.comfy);
  if (!history.latest || performance.now() - history.latest.at > LIFE_MS) {
    history.latest = { at: performance.now(), scripts: list(services, history) };
    history.latest.scripts.catch(() => Object.assign(history, { latest: undefined }));
  }
  return history.latest.scripts;
}
