// The commands. Each loads its own code only when it is the one chosen.
import { Command } from "commander";
import { NAME, VERSION } from "../version.ts";

export function createProgram(): Command {
  const program = new Command(NAME).description("Lets any MCP client drive any ComfyUI.").version(VERSION);

  program
    .command("serve")
    .description("run the MCP server")
    .action(async () => (await import("./serve.ts")).serve());

  program
    .command("call")
    .description("call any tool from a shell")
    .argument("<tool>", "such as status or list_models")
    .argument("[json]", "its arguments, or - to read them from standard input")
    .option("--json", "print the result as JSON")
    .action(async (tool, json, options) => (await import("./call.ts")).call(tool, json, options));

  return program;
}
