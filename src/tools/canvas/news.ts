// Every reply about the canvas ends by naming the workflow, whichever tool gives it.
import { lines } from "../../base/text.ts";
import type { CallOutcome, Canvases } from "../../services/opened.ts";
import { describeCanvasNews } from "../wording/canvas.ts";

export async function withCanvasNews(text: string, canvases: Canvases, outcome: CallOutcome): Promise<string> {
  // The call has done its work, which a state folder that cannot be written must not hide.
  const news = await Promise.all(Array.from(canvases.values(), (conclude) => conclude(outcome).catch(() => undefined)));
  return lines(text, ...news.map((each) => each && describeCanvasNews(each)));
}
