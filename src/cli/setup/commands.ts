// The set-up commands and their flags. Each loads its own file only when it runs.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { SettingChanges } from "../../base/settings-store.ts";
import { CLIENT_IDS } from "../../features/clients/table.ts";
import type { ConfigureOptions } from "../configure.ts";
import type { Texts } from "../texts/en.ts";
import { LANGUAGES, textsFor } from "../texts/index.ts";
import type { Asked } from "./answers.ts";
import type { Dialog } from "./dialog.ts";

/** Secrets have no flag, since other users of a machine can read its command lines. */
const FLAGS = {
  COMFYUI_SERVER_URL: "--url <address>",
  COMFYUI_ROOT: "--root <folder>",
  COMFYUI_USER: "--user <name>",
  COMFY_API_HEADER: "--api-header <name>",
  COMFYUI_LAUNCH_SCRIPT: "--launch-script <file>",
  COMFYUI_MODELS_DIR: "--models-dir <folder>",
  COMFYUI_OUTPUT_DIR: "--output-dir <folder>",
  COMFYUI_UPLOAD_ROOT: "--upload-root <folders>",
  COMFYUI_TOOLS: "--tools <list>",
  COMFYUI_MAX_SPEND_USD: "--max-spend <dollars>",
  COMFYUI_ALLOW_INSTALL: "--allow-install <true|false>",
} satisfies Partial<Record<Asked, string>>;

function ports(text: string): number[] {
  const numbers = text.split(",").map(Number);
  if (numbers.every((port) => Number.isInteger(port) && port > 0 && port < 65536)) return numbers;
  throw new InvalidArgumentError("Expected ports such as 8188,8000.");
}

function clientOption(t: Texts): Option {
  return new Option("--client <id...>", t.help.client).choices(CLIENT_IDS);
}

/** Adds a flag for each answer of `configure`, and returns how to read them. */
function addAnswerFlags(command: Command, t: Texts): () => ConfigureOptions {
  const flags = Object.entries(FLAGS).map(
    ([name, flag]) => [name, new Option(flag, t.settings[name as keyof typeof FLAGS])] as const,
  );
  for (const [, option] of flags) command.addOption(option);
  command
    .option("--set <NAME=value...>", t.help.set)
    .option("--from-env", t.help.fromEnv)
    .option("--stdin", t.help.stdin)
    .option("--ports <list>", t.help.ports, ports)
    .option("-y, --yes", t.help.yes);
  return () => {
    const given = flags.map(([name, option]) => [name, command.getOptionValue(option.attributeName())]);
    const answers: SettingChanges = Object.fromEntries(given.filter(([, value]) => value !== undefined));
    return { ...command.opts(), answers };
  };
}

function onRun(command: Command, t: Texts, run: (dialog: Dialog) => Promise<void>): void {
  command.addOption(new Option("--lang <language>", t.help.lang).choices(Object.keys(LANGUAGES))).action(async () => {
    const dialog = new (await import("./dialog.ts")).Dialog(command.opts());
    await run(dialog);
    if (dialog.reported.fault > 0) process.exitCode = 1;
  });
}

export function addSetupCommands(program: Command): void {
  // The help is worded before the arguments are parsed.
  const t = textsFor(/--lang[= ](\w+)/.exec(process.argv.join(" "))?.[1]);

  const install = program.command("install").description(t.help.install);
  install.option("--dir <folder>", t.help.dir).addOption(clientOption(t)).option("--no-bridge", t.help.noBridge);
  const installOptions = addAnswerFlags(install, t);
  onRun(install, t, async (dialog) => (await import("../install.ts")).install(dialog, installOptions()));

  const configure = program.command("configure").description(t.help.configure);
  const server = ["--server <name>", t.help.server] as const;
  configure.option(...server).option("--remove", t.help.removeServer);
  const configureOptions = addAnswerFlags(configure, t);
  onRun(configure, t, async (dialog) => (await import("../configure.ts")).configure(dialog, configureOptions()));

  const clients = program
    .command("configure-clients")
    .description(t.help.clients)
    .addOption(clientOption(t))
    .addOption(new Option("--scope <scope>", t.help.scope).choices(["user", "project"]).default("user"))
    .option("--dry-run", t.help.dryRun)
    .addOption(new Option("--print", t.help.print).conflicts("remove"))
    .option("--remove", t.help.remove)
    .option("-y, --yes", t.help.yes);
  onRun(clients, t, async (dialog) =>
    (await import("../configure-clients.ts")).configureClients(dialog, clients.opts()),
  );

  const root = [FLAGS.COMFYUI_ROOT, t.settings.COMFYUI_ROOT] as const;
  const add = program
    .command("install-bridge")
    .description(t.help.addBridge)
    .option(...server)
    .option(...root);
  add.addOption(new Option("--out <folder>", t.help.out).conflicts("root"));
  onRun(add, t, async (dialog) => (await import("../install-bridge.ts")).installBridge(dialog, add.opts()));

  const remove = program
    .command("uninstall-bridge")
    .description(t.help.removeBridge)
    .option(...server)
    .option(...root);
  onRun(remove, t, async (dialog) => (await import("../install-bridge.ts")).uninstallBridge(dialog, remove.opts()));

  const doctor = program.command("doctor").description(t.help.doctor);
  onRun(doctor, t, async (dialog) => (await import("../doctor.ts")).doctor(dialog));
}
