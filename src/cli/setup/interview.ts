// The questions of `configure`, after the address: a few for everyone, and the rest by topic.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { unlessRefused } from "../../base/errors.ts";
import { placesOf, thisMachine } from "../../features/clients/machine.ts";
import { GROUPS } from "../../tools/registry.ts";
import type { Texts } from "../texts/en.ts";
import { type Asked, faultIn, isSecret } from "./answers.ts";
import type { Dialog } from "./dialog.ts";
import type { Draft } from "./draft.ts";

type Topic = keyof Texts["configure"]["topics"];

const TOPICS: Record<Topic, Asked[]> = {
  credentials: ["COMFYUI_USER", "COMFYUI_PASSWORD", "COMFY_API_KEY", "COMFY_API_HEADER"],
  folders: ["COMFYUI_LAUNCH_SCRIPT", "COMFYUI_MODELS_DIR", "COMFYUI_OUTPUT_DIR"],
  tokens: ["HF_TOKEN", "CIVITAI_TOKEN", "COMFY_PARTNER_API_KEY"],
  tools: ["COMFYUI_TOOLS"],
};

/** Linux desktops name these folders in the user's language, and list them in a file. */
function picturesAndDownloads(): string[] {
  const list = join(placesOf(thisMachine()).xdg, "user-dirs.dirs");
  const named = existsSync(list) ? readFileSync(list, "utf8") : "";
  return Object.entries({ PICTURES: "Pictures", DOWNLOAD: "Downloads" })
    .map(([key, usual]) => new RegExp(`^XDG_${key}_DIR="\\$HOME/(.+)"`, "m").exec(named)?.[1] ?? usual)
    .map((name) => join(homedir(), name))
    .filter((folder) => existsSync(folder));
}

export class Interview {
  constructor(
    private readonly dialog: Dialog,
    private readonly draft: Draft,
  ) {}

  async ask(name: Asked, proposal = this.draft.get(name)): Promise<void> {
    const { dialog, draft } = this;
    const { t } = dialog;
    const check = (answer: string): string | undefined => faultIn(t, name, answer);
    if (name === "COMFYUI_TOOLS" && this.toolsAreGroups()) return this.askGroups();
    if (!isSecret(name)) return draft.set(name, await dialog.text(t.settings[name], proposal, check));
    const answer = await dialog.secret(
      `${t.settings[name]} (${proposal ? t.prompt.keepSecret : t.prompt.optional})`,
      check,
    );
    if (answer) draft.set(name, answer === "-" ? "" : answer);
  }

  async askTopic(topic: Topic): Promise<void> {
    for (const name of TOPICS[topic]) await this.ask(name);
  }

  async askGuards(): Promise<void> {
    const { dialog, draft } = this;
    const allowed = draft.get("COMFYUI_UPLOAD_ROOT").split(delimiter).filter(Boolean);
    const folders = [...new Set([...allowed, ...picturesAndDownloads()])].map((value) => ({ value, label: value }));
    if (folders.length > 0) {
      const picked = await dialog.pickSome(dialog.t.settings.COMFYUI_UPLOAD_ROOT, folders, allowed);
      draft.set("COMFYUI_UPLOAD_ROOT", picked.join(delimiter));
    }
    await this.ask("COMFYUI_MAX_SPEND_USD", draft.get("COMFYUI_MAX_SPEND_USD") || "0");
    const before = Boolean(
      draft.get("COMFYUI_ALLOW_INSTALL") && unlessRefused(() => draft.settings.COMFYUI_ALLOW_INSTALL),
    );
    draft.set("COMFYUI_ALLOW_INSTALL", String(await dialog.confirm(dialog.t.settings.COMFYUI_ALLOW_INSTALL, before)));
  }

  async askTheRest(): Promise<void> {
    const { more, topics } = this.dialog.t.configure;
    const choices = (Object.keys(TOPICS) as Topic[]).map((value) => ({ value, label: topics[value] }));
    for (const topic of await this.dialog.pickSome(more, choices, [])) await this.askTopic(topic);
  }

  private get tools(): string[] {
    return this.draft
      .get("COMFYUI_TOOLS")
      .split(/[\s,]+/)
      .filter(Boolean);
  }

  /** A list that names single tools is edited as text, so that none of it is lost. */
  private toolsAreGroups(): boolean {
    return this.tools.every((name) => name in this.dialog.t.configure.groups);
  }

  private async askGroups(): Promise<void> {
    const { settings, configure } = this.dialog.t;
    const choices = GROUPS.map((value) => ({ value, label: `${value}: ${configure.groups[value]}` }));
    const picked = await this.dialog.pickSome<string>(
      settings.COMFYUI_TOOLS,
      choices,
      this.tools.length > 0 ? this.tools : [...GROUPS],
    );
    // An empty list means every tool, so choosing none leaves the one that is always on.
    this.draft.set("COMFYUI_TOOLS", picked.length === GROUPS.length ? "" : picked.join(",") || "status");
  }
}
