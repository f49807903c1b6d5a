// ComfyUI's template gallery and the node catalogue that goes with it. They are not part of the repository.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../build.ts";

const corpus = join(process.env.EASEL_SHARED ?? join(ROOT, "../shared"), "corpus");

export const TEMPLATES = process.env.EASEL_TEMPLATES ?? join(corpus, "templates/workflows");
export const OBJECT_INFO = process.env.EASEL_OBJECT_INFO ?? join(corpus, "object_info.core.json");

if (!existsSync(TEMPLATES) || !existsSync(OBJECT_INFO)) {
  console.log("Skipped: it needs a folder of templates in EASEL_TEMPLATES, and /object_info in EASEL_OBJECT_INFO.");
  process.exit();
}
