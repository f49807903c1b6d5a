// The commands. Each loads its own code only when it is the one chosen.
import { Command, InvalidArgumentError } from "commander";
import { NAME, VERSION } from "../base/version.ts";
import { addSetupCommands } from "./setup/commands.ts";

function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError("Give a number from 0 to 65535.");
}

const more = (value: string, before: string[] = []): string[] => [...before, value];

export function createProgram(): Command {
  const program = new Command(NAME).description("Lets any MCP client drive any ComfyUI.").version(VERSION);
  addSetupCommands(program);

  program
    .command("serve")
    .description("run the MCP server")
    .option("--http", "serve Streamable HTTP instead of standard input and output")
    .option("--port <n>", "default 9188", port)
    .option("--host <address>", "default 127.0.0.1")
    .option("--allow-host <name>", "a name that clients reach this server by; repeat for more", more)
    .option("--allow-origin <url>", "a web page that may call it; repeat for more", more)
    .action(async (options) => (await import("./serve.ts")).serve(options));

  program
    .command("demo")
    .description("make a picture on a mock ComfyUI")
    .action(async () => (await import("./demo.ts")).demo());

  program
    .command("run")
    .description("run a workflow and save its outputs")
    .argument("[ref]", "a file, server:…, template:…, auto:text-to-image, …")
    .option("--set <key=value>", "an override; repeat for more", more)
    .option("--each <path>", "run once for each file of a folder or glob, or each row of a table")
    .option("--output-dir <folder>", "where to save the results")
    .option("--output-name <pattern>", "what to call them, such as {{name}}_{{seed}}")
    .option("--server <name>", "a server that configure --server has named")
    .option("--dry-run", "show what would be sent, and queue nothing")
    .option("--confirm <token>", "agree to a paid run's plan where there is no terminal to ask")
    .option("--json", "print the result as JSON")
    .action(async (ref, options) => (await import("./run.ts")).run(ref, options));

  program
    .command("gallery")
    .description("see, search and rework your results in a browser")
    .option("--port <n>", "default: any free port", port)
    .option("--no-open", "only print its address")
    .action(async (options) => (await import("./gallery.ts")).gallery(options));

  program
    .command("convert")
    .description("turn editor workflows or media files into API prompts")
    .argument("<files...>")
    .option("--object-info <file>", "node definitions to use instead of the server's")
    .option("--out-dir <dir>", "write <name>.json there instead of to standard output")
    .option("--allow-missing", "keep nodes that are not installed")
    .action(async (files, options) => (await import("./convert.ts")).convert(files, options));

  program
    .command("call")
    .description("call any tool from a shell")
    .argument("<tool>", "such as status or list_models")
    .argument("[arguments...]", "name=value pairs, one JSON object, or - to read one from standard input")
    .option("--json", "print the result as JSON")
    .action(async (tool, args, options) => (await import("./call.ts")).call(tool, args, options));

  program
    .command("mock")
    .description("run a ComfyUI that needs no GPU, Python or network")
    .option("--port <n>", "default 8188", port)
    .option("--host <address>", "default 127.0.0.1")
    .option("--object-info <file>", "a real install's node definitions")
    .option("--templates <dir>", "a folder of templates, with its index.json")
    .option("--frontend <dir>", "serve ComfyUI's editor from this folder, with the canvas bridge")
    .action(async (options) => (await import("./mock.ts")).mock(options));

  return program;
}
