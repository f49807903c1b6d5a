// bun scripts/release.ts [--out DIR] [TARGET…] writes everything that a release publishes. See docs/releasing.md.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { sha256 } from "../src/base/hash.ts";
import { NAME } from "../src/base/version.ts";
import { build, ROOT } from "./build.ts";
import { bundle } from "./release/bundle.ts";
import { licencesOf } from "./release/licences.ts";
import { executableName, runtimeFor, TARGETS, targetNamed } from "./release/targets.ts";

const MIB = 2 ** 20;
const LARGEST_FOR_LINUX = 100 * MIB;

const { values, positionals } = parseArgs({
  options: { out: { type: "string", default: join(ROOT, "dist/release") } },
  allowPositionals: true,
});
const sums = new Map<string, string>();

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

async function record(name: string): Promise<Uint8Array> {
  const bytes = await Bun.file(join(values.out, name)).bytes();
  sums.set(name, sha256(bytes));
  console.log(`${(bytes.length / MIB).toFixed(1).padStart(6)} MiB  ${name}`);
  return bytes;
}

async function add(name: string, content: string | Uint8Array): Promise<void> {
  await Bun.write(join(values.out, name), content);
  await record(name);
}

const chosen = (positionals.length ? positionals : Object.keys(TARGETS)).map((id) => ({
  stem: `${NAME}-${id}`,
  target: targetNamed(id),
}));

let licences = "";
for (const { stem, target } of chosen) {
  const name = executableName(stem, target);
  licences = licencesOf(await build(join(values.out, name), await runtimeFor(target)));
  const executable = await record(name);
  if (target.platform === "linux" && executable.length > LARGEST_FOR_LINUX)
    fail(`${name} is larger than ${LARGEST_FOR_LINUX / MIB} MiB.`);
  await add(`${stem}.mcpb`, bundle(target, executable, licences));
}
await add("LICENSES.txt", licences);
await Bun.write(join(values.out, "SHA256SUMS"), [...sums].map(([name, sum]) => `${sum}  ${name}\n`).join(""));
