// `configure-clients`: adds our entry to MCP clients' configs, or removes it.

import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { type Command, selfCommand } from "../base/runtime/self.ts";
import { loadSettings } from "../base/settings.ts";
import { applyChange, type Change, planChange } from "../features/clients/change.ts";
import { launchOf } from "../features/clients/entry.ts";
import { configFile, isInstalled, type Scope } from "../features/clients/locate.ts";
import { type Machine, thisMachine } from "../features/clients/machine.ts";
import { CannotEdit, snippet } from "../features/clients/merge.ts";
import { CLIENT_IDS, CLIENTS, type Client, type ClientId, type Launch } from "../features/clients/table.ts";
import { State } from "../services/store/state.ts";
import type { Dialog } from "./setup/dialog.ts";
import type { Texts } from "./texts/en.ts";

export interface ClientOptions {
  client?: ClientId[];
  scope?: Scope;
  dryRun?: boolean;
  print?: boolean;
  remove?: boolean;
}

interface Job extends ClientOptions {
  scope: Scope;
  dialog: Dialog;
  machine: Machine;
  launch: Launch;
}

export function explain(t: Texts, { obstacle, message }: CannotEdit): string {
  return t.clients.obstacles[obstacle] + (message ? ` (${message})` : "");
}

/** A file that cannot be read counts if it may hold our entry, so that the person hears of it. */
async function hasOurEntry(client: Client, { scope, machine, launch }: Job): Promise<boolean> {
  const file = configFile(client, scope, machine);
  if (!file) return false;
  return planChange(client, file, launch, true).then(
    ({ before, after, foreign }) => before !== after && !foreign,
    () => true,
  );
}

async function choose(job: Job): Promise<ClientId[]> {
  const { dialog, machine, scope, remove } = job;
  const t = dialog.t.clients;
  const possible = CLIENT_IDS.filter((id) => scope === "user" || CLIENTS[id].project);
  const found: ClientId[] = [];
  for (const id of possible) {
    if (remove ? await hasOurEntry(CLIENTS[id], job) : isInstalled(CLIENTS[id], machine)) found.push(id);
  }
  const onlyShows = job.dryRun || job.print;
  const offered = remove ? found : [...new Set([...found, ...possible])];
  if (dialog.canAsk && !onlyShows && offered.length > 0) {
    const hint = (id: ClientId): string | undefined => (found.includes(id) ? t.detected : undefined);
    const choices = offered.map((id) => ({ value: id, label: CLIENTS[id].name, hint: hint(id) }));
    return dialog.pickSome(remove ? t.pickRemove : t.pickAdd, choices, found);
  }
  if (found.length === 0) dialog.report("todo", remove ? t.noneToRemove : `${t.none} ${possible.join(", ")}`);
  else if (!onlyShows) dialog.needAnswers();
  return found;
}

/** The heading goes to standard error, so that the output can be saved as the client's file. */
async function print(client: Client, { dialog, launch, scope, machine }: Job): Promise<void> {
  const text = await snippet(client, launch);
  console.error(`# ${[client.name, configFile(client, scope, machine)].filter(Boolean).join(": ")}`);
  dialog.say(text);
  if (client.link) console.error(`${dialog.t.clients.link} ${client.link(text)}`);
}

async function withoutFile(client: Client, { dialog, launch, scope, remove }: Job): Promise<void> {
  const t = dialog.t.clients;
  if (scope === "project") return dialog.report("fault", `${client.name}: ${t.noProject}`);
  if (remove) return dialog.report("note", `${client.name}: ${t.noFileToRemove}`);
  const text = await snippet(client, launch);
  dialog.report("todo", `${client.name}: ${t.noFile}\n${text}${client.link ? `${t.link} ${client.link(text)}` : ""}`);
}

/** `--yes` alone is not enough to lose another server's entry: the client must be named too. */
async function mayReplace(id: ClientId, file: string, { dialog, client, remove, dryRun }: Job): Promise<boolean> {
  const t = dialog.t.clients;
  const fact = `${CLIENTS[id].name}: ${t.foreign(file)}.`;
  if (!remove && dialog.canAsk && !dryRun) return dialog.confirm(`${fact} ${t.replace}`, false);
  const replace = !remove && client !== undefined && Boolean(dialog.yes || dryRun);
  if (remove || replace) dialog.report("note", fact);
  else dialog.report("fault", `${fact} ${t.foreignKept(id)}`);
  return replace;
}

/** Without context lines, which could show other servers' keys. */
function diffOf({ file, before = "", after = "" }: Change): string {
  return createTwoFilesPatch(file, file, before, after, undefined, undefined, {
    context: 0,
    headerOptions: FILE_HEADERS_ONLY,
  });
}

/** Returns whether the file was written. */
async function edit(id: ClientId, file: string, job: Job): Promise<boolean> {
  const { dialog, launch, remove = false } = job;
  const client = CLIENTS[id];
  const t = dialog.t.clients;
  try {
    const change = await planChange(client, file, launch, remove);
    if (change.foreign && !(await mayReplace(id, file, job))) return false;
    if (change.after === change.before) {
      dialog.report("ok", `${client.name}: ${remove ? t.absent(file) : t.upToDate(file)}`);
    } else if (job.dryRun) {
      dialog.say(diffOf(change));
    } else {
      const backup = await applyChange(change, new State(loadSettings()).path("backups"));
      dialog.report("ok", `${client.name}: ${remove ? t.removed(file) : t.added(file)}`);
      if (backup) dialog.say(`  ${t.backup(backup)}`);
      return true;
    }
  } catch (error) {
    if (!(error instanceof CannotEdit)) throw error;
    const next = remove ? t.removeByHand : `${t.paste}\n${await snippet(client, launch)}`;
    dialog.report("fault", `${client.name}: ${t.leftAlone(file, explain(dialog.t, error))} ${next}`);
  }
  return false;
}

export async function configureClients(
  dialog: Dialog,
  options: ClientOptions,
  command: Command = selfCommand(),
): Promise<void> {
  const machine = thisMachine();
  const job: Job = {
    ...options,
    scope: options.scope ?? "user",
    dialog,
    machine,
    launch: launchOf(command, machine.env),
  };
  let written = false;
  for (const id of new Set(job.client ?? (await choose(job)))) {
    const file = configFile(CLIENTS[id], job.scope, machine);
    if (job.print) await print(CLIENTS[id], job);
    else if (!file) await withoutFile(CLIENTS[id], job);
    else if (await edit(id, file, job)) written = true;
  }
  if (written) dialog.say(dialog.t.clients.restart);
}
