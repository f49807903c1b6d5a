import * as z from "zod";
import { formatBytes, lines, listSome, quote, quoteName } from "../../base/text.ts";
import { findModels, type HubResults } from "../../features/models/find/index.ts";
import type { FoundFile, FoundModel } from "../../services/hubs/search/search.ts";
import { defineTool } from "../tool.ts";

/** With few models there is room for all their precisions. */
const FILES_SHOWN = { usually: 3, alone: 20 };

const model = z.object({
  hub: z.string(),
  title: z.string(),
  page: z.string(),
  base: z.string().optional(),
  triggers: z.array(z.string()).optional(),
  licence: z.string().optional(),
  downloads: z.number().optional(),
  needsToken: z.boolean().optional(),
  files: z.array(
    z.object({ name: z.string(), url: z.string(), size: z.number().optional(), folder: z.string().optional() }),
  ),
});

function describeFile({ name, url, size, folder }: FoundFile): string {
  const facts = [!url.endsWith(name) && quoteName(name), size ? formatBytes(size) : "size unknown", folder];
  return `  ${url} (${facts.filter(Boolean).join(", ")})`;
}

function describeFound(
  { title, base, triggers, licence, downloads, needsToken, files }: FoundModel,
  most: number,
): string {
  const facts = [
    base && `for ${quote(base)}`,
    licence ? `licence ${quote(licence)}` : "licence unknown",
    triggers &&
      `triggers ${listSome(
        triggers.map((word) => quote(word)),
        3,
      )}`,
    downloads && `${Number(downloads)} downloads`,
    needsToken && "needs a token",
  ];
  const rest = files.length - most;
  return lines(
    `- ${quote(title)}: ${facts.filter(Boolean).join(", ")}`,
    ...files.slice(0, most).map(describeFile),
    rest > 0 && `  and ${rest} more files`,
  );
}

function describeHub({ hub, models, failure }: HubResults): string {
  if (models.length === 0) return `${hub}: ${failure ? `not searched. ${failure}` : "nothing found."}`;
  const most = models.length === 1 ? FILES_SHOWN.alone : FILES_SHOWN.usually;
  return lines(`${hub}:`, ...models.map((each) => describeFound(each, most)));
}

export default defineTool({
  description: "Search Hugging Face and Civitai for models.",
  effect: "reads",
  reachesInternet: true,
  input: {
    query: z.string().optional(),
    family: z.string().optional().describe("SDXL, Flux…"),
    kind: z.string().optional().describe("lora, vae…"),
    limit: z.int().min(1).max(20).optional(),
  },
  output: z.object({ models: z.array(model), failed: z.array(z.string()) }),
  async run(request, context) {
    const results = await findModels(request, context);
    const models = results.flatMap(({ hub, models }) => models.map((each) => ({ hub, ...each })));
    const failed = results.flatMap(({ hub, failure }) => (failure ? hub : []));
    return {
      text: lines(...results.map(describeHub), models.length && "comfyui_download_model takes these links."),
      data: { models, failed },
      isError: failed.length === results.length,
    };
  },
});
