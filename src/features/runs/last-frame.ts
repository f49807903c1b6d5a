// A video's last frame as a picture, so that one shot can start where another ends.
import { basename } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import type { Output } from "../../services/store/run.ts";
import { deadlineIn } from "./follow.ts";
import { framesOf } from "./show/frames.ts";
import { type Media, upload } from "./upload.ts";

/** ComfyUI takes the frame out in its turn, behind jobs that the run itself would wait for. */
const PATIENCE_SECONDS = 6 * 3600;

export function lastFrameOf(video: Media | Output, context: Context): Media {
  const { name, ...source } =
    "content" in video
      ? { name: video.name, content: video.content }
      : { name: video.filename, content: new Blob(), madeFrom: video };
  async function take(): Promise<Blob> {
    const onServer =
      "content" in video
        ? { filename: await upload(video, context, "temp"), subfolder: "", type: "temp", node: "" }
        : video;
    const frame = (await framesOf(onServer, 2, context, deadlineIn(PATIENCE_SECONDS))).at(-1)?.image;
    if (frame) return new Blob([frame]);
    throw new Refusal("failed", `ComfyUI found no frame in ${quote(name, 200)}.`);
  }
  let taken: Promise<Blob> | undefined;
  return {
    name: `${basename(name).replace(/\.\w+$/, "")}-last.png`,
    kind: "image",
    ...source,
    make: () => (taken ??= take()),
  };
}
