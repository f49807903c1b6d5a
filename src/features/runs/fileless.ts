// Results that are no file on the server: long texts, and pictures sent over the socket. We make their files here.
import type { Job } from "../../services/comfy/job.ts";
import type { Services } from "../../services/context.ts";
import type { Output, Run } from "../../services/store/run.ts";
import { COPY_ONLY } from "./folders.ts";

/** How much text a reply shows. */
export const SHOWN_TEXT = { characters: 2000, pieces: 8 };

const textName = (node: string): string => `text_${node.replaceAll(":", "-")}.txt`;

function picturesOf(jobId: string, { comfy }: Services): { node: string; filename: string; picture: Uint8Array }[] {
  return (comfy.tracker.of(jobId).pictures ?? []).map(({ node, extension, picture }, index) => ({
    node,
    filename: `picture_${index + 1}.${extension}`,
    picture,
  }));
}

/** A node that names files of its own has sent only previews, and has saved its text itself. */
export function filelessOutputs({ id, files, texts, state }: Job, services: Services): Output[] {
  const cut = texts.filter(({ text }, index) => text.length > SHOWN_TEXT.characters || index >= SHOWN_TEXT.pieces);
  return [
    ...(state === "succeeded" ? picturesOf(id, services) : []),
    ...Array.from(new Set(cut.map(({ node }) => node)), (node) => ({ node, filename: textName(node) })),
  ]
    .filter(({ node }) => !files.some((file) => file.node === node))
    .map(({ node, filename }) => ({ node, filename, subfolder: "", type: COPY_ONLY }));
}

/** Undefined once a picture is no longer in the memory of the process that heard it. */
export function contentOf(
  { jobId, outcome }: Run,
  { node, filename }: Output,
  services: Services,
): Uint8Array | undefined {
  const texts = outcome.texts?.filter((text) => text.node === node).map(({ text }) => text) ?? [];
  if (filename === textName(node)) return Buffer.from(texts.join("\n"));
  return picturesOf(jobId, services).find((each) => each.filename === filename)?.picture;
}
