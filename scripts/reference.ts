// Writes docs/reference.md from the tools, commands and settings themselves. `--check` fails if it has drifted.
import { join } from "node:path";
import type { Command } from "commander";
import * as z from "zod";
import { FAILURE_CODES } from "../src/base/errors.ts";
import { SETTINGS } from "../src/base/settings.ts";
import { createProgram } from "../src/cli/program.ts";
import { listingOf } from "../src/tools/listing.ts";
import { GROUPS, loadTools } from "../src/tools/registry.ts";
import type { Tool } from "../src/tools/tool.ts";
import { COMMON_NOTES, TOOL_NOTES } from "./reference-notes.ts";

interface Schema {
  type?: string;
  description?: string;
  enum?: string[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  const?: unknown;
  anyOf?: Schema[];
  oneOf?: Schema[];
  additionalProperties?: Schema | boolean;
}

const EFFECTS = { reads: "Changes nothing.", adds: "Only adds.", changes: "May change or stop what exists." };

/** Prose that was written for a model or a terminal, kept from being read as HTML. */
const prose = (text = ""): string => text.replace(/`[^`]*`|</g, (match) => (match === "<" ? "&lt;" : match));

function table(head: string[], rows: string[][]): string {
  const row = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replace(/\|/g, "\\|").replace(/\n/g, " ")).join(" | ")} |`;
  return rows.length ? [row(head), row(head.map(() => "---")), ...rows.map(row)].join("\n") : "";
}

function typeOf({ type = "any", enum: choices, items }: Schema): string {
  return choices?.map((choice) => `\`${choice}\``).join(", ") ?? (items ? `list of ${typeOf(items)}` : type);
}

function argumentRows({ properties = {}, required = [] }: Schema, tool: string, prefix = ""): string[][] {
  return Object.entries(properties).flatMap(([name, schema]) => {
    const path = prefix + name;
    const note = TOOL_NOTES[tool]?.[path] ?? schema.description ?? COMMON_NOTES[path];
    return [
      [`\`${path}\`${required.includes(name) ? " (required)" : ""}`, typeOf(schema), prose(note)],
      ...argumentRows(schema.items ?? {}, tool, `${path}[].`),
    ];
  });
}

/** A schema as TypeScript would spell it, which is much shorter than a table of its fields. */
function shapeOf(schema: Schema): string {
  const { type = "any", items, properties, required = [], additionalProperties } = schema;
  const choices = schema.enum ?? ("const" in schema ? [schema.const] : undefined);
  if (choices) return choices.map((choice) => JSON.stringify(choice)).join(" | ");
  const variants = schema.anyOf ?? schema.oneOf;
  if (variants) return [...new Set(variants.map(shapeOf))].join(" | ");
  if (items) return items.enum || items.anyOf || items.oneOf ? `(${shapeOf(items)})[]` : `${shapeOf(items)}[]`;
  const fields = Object.entries(properties ?? {}).map(
    ([name, field]) => `${name}${required.includes(name) ? "" : "?"}: ${shapeOf(field)}`,
  );
  if (fields.length) return `{ ${fields.join(", ")} }`;
  return typeof additionalProperties === "object" ? `{ [name]: ${shapeOf(additionalProperties)} }` : type;
}

/** One line for each shape that the data can take. */
function dataSection({ output }: Tool): string {
  const schema = z.toJSONSchema(output ?? z.unknown(), { unrepresentable: "any" }) as Schema;
  return (schema.anyOf ?? schema.oneOf ?? [schema]).map((variant) => `Data: \`${shapeOf(variant)}\``).join("\n\n");
}

function toolSection(tool: Tool & { name: string }): string[] {
  const { name, description, inputSchema } = listingOf(tool);
  return [
    `### ${name}`,
    prose(description),
    `*${EFFECTS[tool.effect]}${tool.reachesInternet ? " May reach the internet." : ""}*`,
    table(["Argument", "Type", "Notes"], argumentRows(inputSchema, tool.name)),
    dataSection(tool),
  ];
}

function commandRow(command: Command): string[] {
  const usage = command.usage().replace("[options]", "").trim();
  const options = command.options.map((option) => `\`${option.flags}\``).join(" ");
  return [`\`${`${command.name()} ${usage}`.trim()}\``, prose(command.description()), options];
}

process.env.COMFYUI_LANG = "en";
const tools = await loadTools();
const page = `${[
  "# Reference",
  "Tools, commands and settings. `bun run docs` writes this page from the source.",
  "*Data* is what `--json` prints, and what `structuredContent` holds with `COMFYUI_STRUCTURED_OUTPUT=true`. A refused call gives `{ error, code }` instead, with one of the [codes](#codes).",
  ...GROUPS.flatMap((group) => [
    `## Tools: ${group}`,
    ...tools.filter((tool) => tool.group === group).flatMap(toolSection),
  ]),
  "## Codes",
  table(
    ["Code", "Meaning"],
    Object.entries(FAILURE_CODES).map(([code, meaning]) => [`\`${code}\``, meaning]),
  ),
  "## Commands",
  "With no command, a terminal gets a menu and a pipe gets `serve`. `--help` after a command explains its options.",
  table(["Command", "Job", "Options"], createProgram().commands.map(commandRow)),
  "## Settings",
  "An environment variable wins over `settings.env`, which `configure` writes in the user's config folder, or in `COMFYUI_CONFIG_DIR` if the environment sets that.",
  table(
    ["Setting", "Meaning", "Default"],
    Object.entries(SETTINGS).map(([name, setting]) => [
      `\`${name}\``,
      prose(setting.about) + ("secret" in setting ? " (secret)" : ""),
      "default" in setting ? `\`${setting.default}\`` : "",
    ]),
  ),
]
  .filter(Boolean)
  .join("\n\n")}\n`;

const file = Bun.file(join(import.meta.dir, "../docs/reference.md"));
if (!process.argv.includes("--check")) await file.write(page);
else if ((await file.text()) !== page) {
  console.error("docs/reference.md is out of date. Run `bun run docs`.");
  process.exit(1);
}
