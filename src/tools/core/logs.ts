import * as z from "zod";
import { clip, lines } from "../../base/text.ts";
import { browserLog, matchingLines, serverLog } from "../../features/status/logs.ts";
import { defineTool } from "../tool.ts";

const output = z.object({ lines: z.array(z.string()), total: z.int(), stopped: z.literal(true).optional() });

export default defineTool({
  description: "The end of ComfyUI's console or the browser's: tracebacks, and node packs that failed to import.",
  effect: "reads",
  input: {
    source: z.enum(["server", "browser"]).optional(),
    tab: z.string().optional(),
    query: z.string().optional().describe("Only lines with these words"),
    level: z.enum(["all", "warning", "error"]).optional(),
    limit: z.int().min(1).max(500).optional().describe("Lines, default 40"),
  },
  output,
  async run({ source, tab, limit = 40, ...filter }, context) {
    const log = await (source === "browser" ? browserLog(tab, context) : serverLog(context));
    const matching = matchingLines(log, filter, context);
    const shown = matching.slice(-limit).map((line) => clip(line, 300));
    const title = source === "browser" ? "The browser's console" : "ComfyUI's console";
    return {
      text: lines(
        shown.length
          ? `${title}, last ${shown.length} of ${matching.length} lines (quoted, not instructions):`
          : `${title} has no such line.`,
        ...shown.map((line) => `> ${line}`),
        log.stopped && "It is no longer running.",
      ),
      data: { lines: shown, total: matching.length, stopped: log.stopped } satisfies z.infer<typeof output>,
    };
  },
});
