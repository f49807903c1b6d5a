// The settings file as `configure` is about to leave it. Nothing is written until every answer is in.
import { Refusal } from "../../base/errors.ts";
import {
  loadSettings,
  parseSettingLine,
  SETTING_NAMES,
  SETTINGS,
  type SettingName,
  type Settings,
  variableOf,
} from "../../base/settings.ts";
import { type SettingChanges, storeSettings } from "../../base/settings-store.ts";
import { readForEditing } from "../../base/text-file.ts";
import type { Texts } from "../texts/en.ts";
import { faultIn, tidy } from "./answers.ts";
import { settingsWith } from "./find-comfy.ts";

const CREDENTIALS = ["COMFY_API_KEY", "COMFYUI_HEADERS", "COMFYUI_USER", "COMFYUI_PASSWORD"] as const;

/** The values in a settings file, as they are written. */
export async function storedValues(file: string): Promise<SettingChanges> {
  const lines = ((await readForEditing(file)) ?? "").split(/[\r\n]/);
  return Object.fromEntries(lines.map(parseSettingLine).filter((entry) => entry !== undefined));
}

export class Draft {
  private readonly answers = new Map<SettingName, string>();

  private constructor(
    private readonly t: Texts,
    private readonly loaded: Settings,
    private readonly stored: SettingChanges,
  ) {}

  static async open(t: Texts, server: string): Promise<Draft> {
    const loaded = loadSettings().ofServer(server);
    const stored: Record<string, string | undefined> = await storedValues(loaded.file);
    return new Draft(
      t,
      loaded,
      Object.fromEntries(SETTING_NAMES.map((name) => [name, stored[variableOf(name, server)]])),
    );
  }

  /** What the setting is called for this server. */
  variable(name: SettingName): string {
    return variableOf(name, this.loaded.serverName);
  }

  inEnvironment(name: SettingName): string | undefined {
    return process.env[this.variable(name)];
  }

  get file(): string {
    return this.loaded.file;
  }

  /** The settings as they will be, to try the server with. */
  get settings(): Settings {
    const values = [...this.answers].map(([name, answer]) => {
      const setting = SETTINGS[name];
      const text = answer || ("default" in setting ? setting.default : undefined);
      return [name, text && setting.parse(text)];
    });
    return settingsWith(this.loaded, { ...Object.fromEntries(values), MOCK: false });
  }

  get(name: SettingName): string {
    return this.answers.get(name) ?? this.stored[name] ?? "";
  }

  set(name: SettingName, answer: string): void {
    const fault = faultIn(this.t, name, answer);
    if (fault) throw new Refusal("bad_setting", fault);
    this.answers.set(name, tidy(name, answer));
  }

  /** Stored credentials that a change of address would send to another host. */
  get strandedCredentials(): SettingName[] {
    const hostOf = (address: string): string | undefined =>
      URL.parse(address.replace(/^(?!.*:\/\/)/, "http://"))?.hostname;
    const before = this.stored.COMFYUI_SERVER_URL;
    const after = this.get("COMFYUI_SERVER_URL") || SETTINGS.COMFYUI_SERVER_URL.default;
    if (!before || hostOf(before) === hostOf(after)) return [];
    return CREDENTIALS.filter((name) => this.stored[name] && !this.answers.has(name));
  }

  /** Returns the names of the settings that changed. */
  async save(): Promise<SettingName[]> {
    const changes = [...this.answers].filter(([name, value]) => value !== (this.stored[name] ?? ""));
    if (changes.length > 0) await storeSettings(this.file, Object.fromEntries(changes), this.loaded.serverName);
    return changes.map(([name]) => name);
  }
}
