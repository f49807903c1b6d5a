// Runs one line of the manual as a person at a terminal would.

import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { binary, command, connect } from "../support/easel.ts";
import { listening } from "../support/http.ts";
import { WINE } from "../support/needs.ts";
import { tokenIn } from "../support/replies.ts";

/** The program, by its name or by any path. */
const PROGRAM = /(^|[\\/])comfy-easel(\.exe)?$/;
/** Each prompt begins by hiding the cursor, and its frame ends in a corner. */
const [PROMPT_START, PROMPT_END] = ["\x1b[?25l", "└"];

function parse(line) {
  const words = line.match(/("[^"]*"|'[^']*'|\S)+/g).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  const variables = words.splice(
    0,
    words.findIndex((word) => !/^[A-Z_]+=/.test(word)),
  );
  const [input, output] = ["<", ">"].map((sign) => words.includes(sign) && words.splice(words.indexOf(sign), 2)[1]);
  const [program, ...args] = words;
  return { variables: Object.fromEntries(variables.map((word) => word.split("="))), program, args, input, output };
}

/** Presses Enter at each question, and agrees to each plan. */
async function atTerminal(args, env) {
  const decoder = new TextDecoder();
  let [screen, answered] = ["", 0];
  function data(terminal, bytes) {
    screen += decoder.decode(bytes, { stream: true });
    const prompt = screen.split(PROMPT_START)[answered + 1];
    if (!prompt?.includes(PROMPT_END)) return;
    answered++;
    terminal.write(prompt.includes("Go ahead?") ? "y" : "\r");
  }
  const terminal = { cols: 200, rows: 50, data };
  const child = Bun.spawn([binary(), ...args], { env, cwd: env.MCP_WORKSPACE_DIR, terminal, timeout: 50_000 });
  const code = await child.exited;
  child.terminal.close();
  return { code, stderr: stripVTControlCharacters(screen) };
}

/** Wine has no terminal to answer in, so the command is repeated with what its refusal asks for. */
async function withoutTerminal(args, env) {
  const first = await command(args, env);
  if (first.code === 0) return first;
  const token = tokenIn({ text: first.stderr });
  if (token) return command([...args, `${args[0] === "call" ? "" : "--"}confirm=${token}`], env);
  return first.stderr.includes("--yes") ? command([...args, "--yes"], env) : first;
}

/** Throws unless the line succeeds. A server succeeds by answering. */
export async function runLine(line, studio) {
  const { variables, program, args, input, output } = parse(line);
  if (!PROGRAM.test(program ?? ""))
    throw new Error("This is not comfy-easel. Give it a row in test/docs/elsewhere.ts.");
  const env = { ...studio.env, ...variables };
  if (["gallery", "mock"].includes(args[0]) || args.includes("--http"))
    return void (await fetch((await listening(args, env)).url));
  if (args[0] === "serve") return void (await (await connect(env)).client.listTools());

  // Left to itself, set-up may look for a ComfyUI on this machine's usual ports.
  if (["install", "configure"].includes(args[0])) args.push("--ports", new URL(studio.mock.url).port);
  const stdin = input ? await Bun.file(join(studio.workspace, input)).text() : undefined;
  const answering = WINE ? withoutTerminal : atTerminal;
  const { code, stderr } = await (input || output ? command(args, env, { stdin }) : answering(args, env));
  if (code !== 0) throw new Error(`It ended with ${code}:\n${stderr}`);
}
