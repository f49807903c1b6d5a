// `convert`: editor workflows and media files to API prompts.

import { readFile } from "node:fs/promises";
import { join, parse, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { explain, Refusal } from "../base/errors.ts";
import { ifPresent, writeAtomic } from "../base/files.ts";
import { stringifyJson } from "../base/json.ts";
import { listSome, quote } from "../base/text.ts";
import { withFrontend } from "../features/library/frontend.ts";
import { openFile } from "../features/library/sources/file.ts";
import { readCatalogue } from "../services/comfy/saved-catalogue.ts";
import type { Services } from "../services/context.ts";
import type { Catalogue } from "../workflow/catalogue.ts";
import { compile } from "../workflow/compile/index.ts";
import type { Prepared } from "../workflow/parameters/index.ts";
import type { ProblemCode } from "../workflow/problem.ts";
import type { Prompt } from "../workflow/prompt.ts";
import { nodeTypes, toDocument } from "../workflow/read.ts";
import { feedingOutputs } from "../workflow/validate/graph.ts";

export interface ConvertOptions {
  objectInfo?: string;
  outDir?: string;
  allowMissing?: boolean;
}

/** A saved catalogue, or the server, whose editor can be asked too. */
type Definitions = Catalogue | Services;

/** What converting answers for. Whether the server has the models and files is a matter for a run. */
const OF_A_RUN = new Set<ProblemCode>([
  "missing_class",
  "missing_model",
  "missing_input_file",
  "missing_input",
  "invalid_link",
  "invalid_value",
  "nothing_to_run",
]);

function tell(path: string, message: string): void {
  console.error(stripVTControlCharacters(message.startsWith(path) ? message : `${path}: ${message}`));
}

async function compileFile(path: string, definitions: Definitions): Promise<Prepared & { catalogue: Catalogue }> {
  const opened = await openFile(path);
  const { file } = opened;
  const classes = "comfy" in definitions ? await definitions.comfy.catalogue.of(nodeTypes(file)) : definitions;
  const document = toDocument(file, classes);
  const catalogue = "comfy" in definitions ? await withFrontend(classes, document, definitions.comfy) : classes;
  const job = { ...compile(document, catalogue), document, applied: [], seeds: [], counters: {}, notes: [] };
  if (!("comfy" in definitions)) return { ...job, catalogue };
  const { EditorStep } = await import("../features/runs/editor/index.ts");
  const editor = new EditorStep({ document, catalogue }, { ref: opened.ref, file }, definitions);
  const checked = await editor.check(job);
  const problems = checked.problems.filter((problem) => job.problems.includes(problem) || !OF_A_RUN.has(problem.code));
  return { ...checked, problems, catalogue: editor.catalogue };
}

async function promptOf(path: string, definitions: Definitions, { allowMissing }: ConvertOptions): Promise<Prompt> {
  const { prompt, problems, notes, missingTypes, catalogue } = await compileFile(path, definitions);
  if (missingTypes.length > 0) {
    const missing = `These node types are not installed: ${listSome(missingTypes.map((type) => quote(type)))}.`;
    if (!allowMissing) throw new Refusal("invalid_workflow", `${missing} Install them, or pass --allow-missing.`);
    tell(path, `${missing} Their nodes keep their links, and only those values that were saved by name.`);
  }
  const feeding = problems.length > 0 ? feedingOutputs(prompt, catalogue) : undefined;
  const faults = problems.filter(({ node, code }) => code !== "needs_browser" && (!node || feeding?.has(node)));
  if (faults.length > 0) throw new Refusal("invalid_workflow", faults.map(({ message }) => message).join("\n"));
  for (const { message } of [...problems, ...notes.filter(({ code }) => code === "unchecked_nodes")])
    tell(path, message);
  return prompt;
}

/** Nothing tells an earlier conversion from a file that the user made or edited, so only an equal one may be there. */
async function save(target: string, text: string): Promise<void> {
  const old = await ifPresent(readFile(target, "utf8"));
  if (old === undefined) return writeAtomic(target, text, { flush: false, overwrite: false });
  if (old !== text)
    throw new Refusal(
      "already_exists",
      `The result would replace ${target}. Delete that, or choose another --out-dir.`,
    );
}

async function convertAll(files: string[], definitions: Definitions, options: ConvertOptions): Promise<void> {
  const paths = new Set(files.map((file) => resolve(file)));
  for (const path of paths) {
    try {
      const text = stringifyJson(await promptOf(path, definitions, options), 2);
      const target = options.outDir && resolve(join(options.outDir, `${parse(path).name}.json`));
      if (target) await save(target, `${text}\n`);
      else console.log(text);
    } catch (error) {
      tell(path, explain(error));
      process.exitCode = 1;
    }
  }
}

/** Goes on past a file that it cannot convert, and sets the exit code. */
export async function convert(files: string[], options: ConvertOptions): Promise<void> {
  const catalogue = options.objectInfo ? await readCatalogue(options.objectInfo) : undefined;
  if (catalogue) return convertAll(files, catalogue, options);
  const { withServices } = await import("./services.ts");
  return withServices((services) => convertAll(files, services, options));
}
