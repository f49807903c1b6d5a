// The licences of everything inside an executable, which must travel with it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../build.ts";

const RUNTIME = `Bun ${Bun.version} (MIT), with JavaScriptCore (LGPL-2) and the other libraries that it links.
Their licences and sources: https://github.com/oven-sh/bun/blob/bun-v${Bun.version}/LICENSE.md`;

function notice(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  return [`${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
}

/** `inputs` are the paths of the files that were bundled. */
export function licencesOf(inputs: string[]): string {
  const packages = inputs.flatMap((path) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(path)?.[0] ?? []);
  return `${[notice(ROOT), RUNTIME, ...[...new Set(packages)].sort().map(notice)].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
