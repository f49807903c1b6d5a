// `configure`: fills settings.env from questions, or from flags, the environment and standard input.

import { buffer } from "node:stream/consumers";
import { decodeText } from "../base/decode.ts";
import { Refusal } from "../base/errors.ts";
import { DEFAULT_SERVER, serverName, splitVariable } from "../base/server-names.ts";
import { loadSettings, parseSettingLine, SERVER_SETTINGS, SETTING_NAMES, SETTINGS } from "../base/settings.ts";
import type { SettingChanges } from "../base/settings-store.ts";
import { faultIn, isSecret, isSetting, tidy } from "./setup/answers.ts";
import type { Dialog } from "./setup/dialog.ts";
import { Draft } from "./setup/draft.ts";
import { type Contact, contact, findComfy, USUAL_PORTS } from "./setup/find-comfy.ts";
import { type Assignment, translated } from "./setup/foreign.ts";
import { Interview } from "./setup/interview.ts";

export interface ConfigureOptions {
  /** The values of the flags that stand for a setting each. */
  answers?: SettingChanges;
  server?: string;
  /** Forget that server. */
  remove?: boolean;
  set?: string[];
  fromEnv?: boolean;
  stdin?: boolean;
  ports?: number[];
  /** Go on to the other questions even though flags answered some. */
  everything?: boolean;
}

/** No message repeats a line, which may hold a secret. */
async function given(
  dialog: Dialog,
  draft: Draft,
  { answers = {}, set = [], fromEnv, stdin }: ConfigureOptions,
): Promise<Assignment[]> {
  const { t } = dialog;
  const refuse = (message: string): never => {
    throw new Refusal("invalid_argument", message);
  };
  const lines = stdin
    ? decodeText(await buffer(process.stdin), "--stdin")
        .split(/[\r\n]/)
        .filter((line) => !/^\s*(#|$)/.test(line))
    : [];
  const flagged = set.map((item): Assignment => {
    const [, name = "", value = ""] = /^(\w+)=(.*)$/s.exec(item) ?? refuse(t.configure.notAssignment("--set"));
    return isSetting(name) && isSecret(name) && value ? refuse(t.configure.secretInFlag(name)) : [name, value];
  });
  const piped = translated(lines.map((line) => parseSettingLine(line) ?? refuse(t.configure.notAssignment("--stdin"))));
  const unknown = piped.flatMap(([name]) => (isSetting(name) ? [] : name));
  const [setting, server] = unknown.map(splitVariable).find(([name]) => isSetting(name)) ?? [];
  if (setting && server) refuse(t.configure.ofNamedServer(setting, server));
  if (unknown.length > 0 && unknown.length === piped.length) refuse(t.configure.unknownSetting(unknown.join(", ")));
  if (unknown.length > 0) dialog.report("note", t.configure.leftOut(unknown.join(", ")));
  return [
    ...SETTING_NAMES.flatMap((name): Assignment[] => {
      const value = fromEnv && draft.inEnvironment(name);
      return value ? [[name, value]] : [];
    }),
    ...piped.filter(([name]) => isSetting(name)),
    ...flagged,
    ...(Object.entries(answers) as Assignment[]),
  ];
}

/** A stored credential belongs to the host that it was given for. */
async function settleCredentials(dialog: Dialog, draft: Draft): Promise<void> {
  const names = draft.strandedCredentials;
  if (names.length === 0) return;
  const t = dialog.t.configure;
  if (!dialog.canAsk) throw new Refusal("unavailable", t.stranded(names.join(", ")));
  const keep = await dialog.confirm(t.keepCredentials(names.join(", ")), false);
  for (const name of names) draft.set(name, keep ? draft.get(name) : "");
}

/** Settles the address. One that is already set is kept, even if that ComfyUI is not running now. */
async function locate(dialog: Dialog, draft: Draft, ports: number[]): Promise<Contact | undefined> {
  const interview = new Interview(dialog, draft);
  const known = draft.get("COMFYUI_SERVER_URL") || draft.inEnvironment("COMFYUI_SERVER_URL");
  const address = known || (await findComfy(draft.settings, ports))?.url;
  if (!address) dialog.report(dialog.canAsk ? "note" : "todo", dialog.t.configure.notFound);
  if (dialog.canAsk) await interview.ask("COMFYUI_SERVER_URL", address ?? SETTINGS.COMFYUI_SERVER_URL.default);
  else if (address) draft.set("COMFYUI_SERVER_URL", address);
  await settleCredentials(dialog, draft);
  if (!draft.get("COMFYUI_SERVER_URL")) return undefined;

  const first = await contact(draft.settings);
  if (first.state !== "locked" || !dialog.canAsk) return first;
  dialog.report("note", dialog.t.configure.locked(first.url));
  await interview.askTopic("credentials");
  return contact(draft.settings);
}

async function propose(dialog: Dialog, draft: Draft, ports: number[]): Promise<void> {
  const t = dialog.t.configure;
  const server = await locate(dialog, draft, ports);
  if (server?.state === "found") dialog.report("ok", t.found(server.version, server.url));
  else if (server) dialog.report("todo", server.state === "locked" ? t.locked(server.url) : t.silent(server.url));

  const found = server?.state === "found" ? server.root : undefined;
  const root = found && !faultIn(dialog.t, "COMFYUI_ROOT", found) ? found : undefined;
  if (dialog.canAsk) {
    const interview = new Interview(dialog, draft);
    await interview.ask("COMFYUI_ROOT", draft.get("COMFYUI_ROOT") || root);
    await interview.askGuards();
    await interview.askTheRest();
  } else if (root && !draft.get("COMFYUI_ROOT")) {
    draft.set("COMFYUI_ROOT", root);
  }
}

export async function configure(dialog: Dialog, options: ConfigureOptions): Promise<void> {
  const t = dialog.t.configure;
  if (options.remove && !options.server) throw new Refusal("invalid_argument", t.removeWhich);
  const server = serverName(options.server ?? DEFAULT_SERVER);
  const draft = await Draft.open(dialog.t, server);
  const assignments = options.remove
    ? SERVER_SETTINGS.map((name): Assignment => [name, ""])
    : await given(dialog, draft, options);
  for (const [name, value] of assignments) {
    if (!isSetting(name)) throw new Refusal("invalid_argument", t.unknownSetting(name));
    draft.set(name, value);
  }
  const scripted = assignments.length > 0 || options.stdin || options.fromEnv;
  if (!options.remove && (!scripted || dialog.yes || options.everything)) {
    dialog.needAnswers();
    await propose(dialog, draft, options.ports ?? USUAL_PORTS);
  }
  const hasAddress = draft.get("COMFYUI_SERVER_URL") || draft.inEnvironment("COMFYUI_SERVER_URL");
  if (server !== DEFAULT_SERVER && !options.remove && !hasAddress)
    throw new Refusal("invalid_argument", t.needsAddress(server));
  await settleCredentials(dialog, draft);

  const changed = await draft.save();
  dialog.report(
    "ok",
    changed.length > 0 ? t.saved(changed.map((name) => draft.variable(name)).join(", "), draft.file) : t.unchanged,
  );
  for (const problem of loadSettings().problems) dialog.report("note", dialog.t.relay(problem));
  for (const name of changed) {
    const here = draft.inEnvironment(name);
    if (here && (faultIn(dialog.t, name, here) || tidy(name, here) !== draft.get(name)))
      dialog.report("note", t.shadowed(draft.variable(name)));
  }
}
