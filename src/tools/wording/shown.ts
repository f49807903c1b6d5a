// What `show_output` found.
import { formatBytes, formatSeconds, lines, quote } from "../../base/text.ts";
import { listOutputs, pathOnServer } from "../../features/runs/past.ts";
import type { FileView, Shown, Still } from "../../features/runs/show/index.ts";
import type { RecentRun } from "../../features/runs/show/recent.ts";
import type { Reply } from "../../services/context.ts";
import type { Output } from "../../services/store/run.ts";
import { describeResult, headline } from "./runs.ts";
import { withTiming } from "./timing.ts";

const nameOf = (output: Output): string => quote(pathOnServer(output), 255);

export function describeShown(shown: Shown): Reply {
  if (shown.kind === "recent") return describeRecent(shown.runs);
  if (shown.kind === "result") return describeResult(shown.result);
  const reply = withTiming(describeView(shown.view), shown.timing);
  return {
    ...reply,
    text: lines(
      reply.text,
      shown.flawed && `Its run: ${headline(shown.flawed)}.`,
      shown.others.length && `Also, by filename: ${listOutputs(shown.others)}`,
    ),
  };
}

function describeView(view: FileView): Reply {
  if (view.kind === "still") return describeStill(view);
  if (view.kind === "audio") {
    const { output, seconds, bytes } = view;
    const length = seconds === undefined ? "of unknown length" : `${Number(seconds.toFixed(2))} s long`;
    return { text: `${nameOf(output)} is audio, ${length}, ${formatBytes(bytes)}.`, data: { seconds } };
  }
  const { count, sheet } = view;
  if (view.kind === "frames") {
    const text = `${count} frames of ${nameOf(view.output)}, evenly spaced from the first to the last.`;
    return { text, data: { frames: count }, images: [sheet] };
  }
  const text = `${count} of ${view.outputs.length} pictures: ${listOutputs(view.outputs, count)}. Pass filename to look closer at one.`;
  return { text, images: [sheet] };
}

function describeStill({ output, image, crop, hasGrid, isMiddleFrame, framesProblem }: Still): Reply {
  const part = crop && `${Math.min(crop.width, image.width - crop.x)}x${Math.min(crop.height, image.height - crop.y)}`;
  const [whole, shown] = [image, image.shown].map((size) => `${size.width}x${size.height}`);
  const isEnlarged = crop && image.shown.width > Math.min(crop.width, image.width - crop.x);
  const scaled = isEnlarged ? `enlarged to ${shown}` : `shown at ${shown}, and a smaller crop shows more detail`;
  const facts = [
    `${isMiddleFrame ? "The middle frame of " : ""}${nameOf(output)} is ${whole}`,
    crop && `the ${part} part from ${crop.x},${crop.y}`,
    shown === (part ?? whole) ? "shown at full size" : scaled,
    hasGrid && "the grid counts the original's pixels, as crop and mask do",
    image.note,
  ];
  return {
    text: lines(`${facts.filter(Boolean).join("; ")}.`, framesProblem && `No other frames: ${framesProblem}`),
    data: { width: image.width, height: image.height },
    images: [image],
  };
}

function describeRecent(runs: RecentRun[]): Reply {
  const rows = runs.map(({ id, state, createdAt, files }) => {
    const age = createdAt && `${formatSeconds(Math.max(0, Date.now() - createdAt) / 1000)} ago`;
    return [`${id} ${state}`, age, listOutputs(files, 2)].filter(Boolean).join(", ");
  });
  return {
    text: rows.length
      ? lines("Recent runs by prompt_id, newest first:", ...rows)
      : "ComfyUI has finished no run since it started.",
    data: {
      runs: runs.map(({ id, state, files }) => ({
        prompt_id: id,
        status: state,
        files: files.map(({ node, filename, subfolder, type }) => ({ node, filename, subfolder, type })),
      })),
    },
  };
}
