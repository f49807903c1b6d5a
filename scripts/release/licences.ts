// The licences of everything inside an executable, which must travel with it.
import { resolve } from "node:path";
import { ROOT } from "../build.ts";
import { notice } from "./notice.ts";

const RUNTIME = `Bun ${Bun.version} (MIT), with JavaScriptCore (LGPL-2) and the other libraries that it links.
Their licences and sources: https://github.com/oven-sh/bun/blob/bun-v${Bun.version}/LICENSE.md`;

/** `inputs` are the paths of the files that were bundled. */
export function licencesOf(inputs: string[]): string {
  const packages = inputs.flatMap((path) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(path)?.[0] ?? []);
  return `${[notice(ROOT), RUNTIME, ...[...new Set(packages.map((path) => resolve(path)))].sort().map(notice)].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
