// Builds the gallery's page into one file. With --check it only says whether that file is up to date.
import { dirname, join } from "node:path";
import { sha256 } from "../src/base/hash.ts";
import { notice } from "./release/notice.ts";

const ROOT = join(import.meta.dir, "..");
const SOURCE = join(ROOT, "src/gallery/page");
export const PAGE = join(ROOT, "src/bundled/gallery.html");
/** The packages inside the page. The executable's list of licences needs them, and cannot see into it. */
export const LIBRARIES = ["preact", "p-limit", "yocto-queue"].map((name) =>
  join(ROOT, "node_modules", name, "package.json"),
);

/** Of what goes in, since another version of Bun minifies differently. */
export async function stampOfSources(): Promise<string> {
  const own = [...new Bun.Glob("**/*.{ts,tsx,css}").scanSync(SOURCE)].map((name) => join(SOURCE, name)).sort();
  const files = [...own, join(ROOT, "src/features/gallery/facts.ts"), ...LIBRARIES];
  const texts = await Promise.all(files.map((file) => Bun.file(file).text()));
  return `Built by scripts/gallery.ts from ${sha256(texts.join().replaceAll("\r", "")).slice(0, 16)}`;
}

async function bundled(entry: string): Promise<string> {
  const { outputs } = await Bun.build({
    entrypoints: [join(SOURCE, entry)],
    format: "iife",
    minify: true,
    jsx: { runtime: "automatic", importSource: "preact", development: false },
  });
  return ((await outputs[0]?.text()) ?? "").trim();
}

async function page(): Promise<string> {
  return `<!doctype html>
<!-- ${await stampOfSources()}. It includes:

${LIBRARIES.map((path) => notice(dirname(path))).join("\n\n")} -->
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>comfy-easel</title>
<link rel="icon" href="data:,">
<style>${await bundled("style.css")}</style>
<body>
<script>${(await bundled("main.tsx")).replaceAll("</script", "<\\/script")}</script>
`;
}

if (import.meta.main) {
  if (!process.argv.includes("--check")) await Bun.write(PAGE, await page());
  else if (!(await Bun.file(PAGE).text()).includes(await stampOfSources()))
    throw new Error("src/bundled/gallery.html is out of date. Run `bun run gallery`.");
}
