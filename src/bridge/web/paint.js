// What the editor shows as HTML over its canvas, painted onto a picture: text boxes and previews.
import { api, app } from "./editor.js";

const MARGIN = 10;
const PREVIEWS_EACH = 4;
const SMALLEST_PREVIEW = 120;
const LINE = 13;

function* wrapped(context, text, width) {
  for (const paragraph of text.split("\n")) {
    let line = "";
    const fits = (part) => context.measureText(part.trimEnd()).width <= width;
    // A word that is longer than a line breaks anywhere, and so does Chinese or Japanese, which has no spaces.
    for (const piece of paragraph.split(/(?<= )/).flatMap((word) => (fits(word) ? word : [...word]))) {
      if (line && !fits(line + piece)) {
        yield line;
        line = "";
      }
      line += piece;
    }
    yield line;
  }
}

function paintText(context, text, [x, y, width, height]) {
  context.fillStyle = LiteGraph.WIDGET_BGCOLOR;
  context.fillRect(x, y, width, height);
  context.fillStyle = LiteGraph.WIDGET_TEXT_COLOR;
  context.font = "11px sans-serif";
  let top = y;
  for (const line of wrapped(context, text, width - 8)) {
    top += LINE;
    if (top > y + height + LINE) break;
    context.fillText(line, x + 4, top);
  }
}

function sizeOf(picture) {
  if (picture instanceof HTMLCanvasElement || picture instanceof ImageBitmap) return [picture.width, picture.height];
  return [picture.naturalWidth ?? picture.videoWidth, picture.naturalHeight ?? picture.videoHeight];
}

function picturesIn(element) {
  const all = element ? [element, ...element.querySelectorAll("img, video, canvas")] : [];
  // One from another site would make the whole picture unreadable to us.
  const isOurs = ({ currentSrc }) => !currentSrc?.startsWith("http") || currentSrc.startsWith(`${location.origin}/`);
  return all.filter((item) => item.matches("img, video, canvas") && isOurs(item) && sizeOf(item).every(Boolean));
}

function paintPictures(context, pictures, [x, y, width, height]) {
  const columns = Math.ceil(Math.sqrt(pictures.length));
  const [cellWidth, cellHeight] = [width / columns, height / Math.ceil(pictures.length / columns)];
  for (const [index, picture] of pictures.entries()) {
    const [naturalWidth, naturalHeight] = sizeOf(picture);
    const scale = Math.min(cellWidth / naturalWidth, cellHeight / naturalHeight);
    const left = x + ((index % columns) + 0.5) * cellWidth - (naturalWidth * scale) / 2;
    const top = y + Math.floor(index / columns) * cellHeight;
    context.drawImage(picture, left, top, naturalWidth * scale, naturalHeight * scale);
  }
}

function within(context, box, paint) {
  if (box[2] <= 0 || box[3] <= 0) return;
  context.save();
  context.beginPath();
  context.rect(...box);
  context.clip();
  paint(box);
  context.restore();
}

/** The editor fetches a node's images only once it has drawn the node, so those out of view have none yet. */
export async function previewsOf(node) {
  const key = node.graph === app.rootGraph ? node.id : `${node.graph.id}:${node.id}`;
  const files = app.nodeOutputs[key]?.images?.filter((file) => /\.(png|jpe?g|webp|gif)\b/i.test(file?.filename)) ?? [];
  const bitmaps = files.slice(0, PREVIEWS_EACH).map(async (file) => {
    const response = await api.fetchApi(`/view?${new URLSearchParams(file)}`);
    return createImageBitmap(await response.blob(), { resizeWidth: 512, resizeQuality: "medium" });
  });
  return (await Promise.allSettled(bitmaps)).flatMap(({ value }) => value ?? []);
}

export function paintWidgets(context, node, previews, hide) {
  if (node.collapsed) return;
  const [x, y, width, height] = [...node.pos, ...node.size];
  const boxAt = (top, tall) => [x + MARGIN, y + top + MARGIN / 2, width - 2 * MARGIN, tall - 1.5 * MARGIN];
  // The editor's own previews are widgets whose names start so.
  const widgets = (node.widgets ?? []).filter((each) => node.isWidgetVisible(each) && !each.name?.startsWith("$$"));
  for (const widget of widgets.filter(({ element, component }) => element || component)) {
    const box = boxAt(widget.y, widget.computedHeight ?? 50);
    const pictures = picturesIn(widget.element);
    const text = typeof widget.value === "string" ? widget.value : widget.element?.textContent;
    if (pictures.length > 0) within(context, box, () => paintPictures(context, pictures, box));
    else if (typeof text === "string") within(context, box, () => paintText(context, hide(text), box));
  }
  // A Vue node's video is no widget.
  const pictures = previews.length
    ? previews
    : picturesIn(document.querySelector(`[data-node-id="${CSS.escape(node.id)}"]`));
  if (pictures.length === 0) return;
  const slots = Math.max(node.inputs.filter(({ widget }) => !widget).length, node.outputs.length);
  const top = Math.max(
    slots * LiteGraph.NODE_SLOT_HEIGHT,
    ...widgets.map((each) => each.y + (each.computedHeight ?? 24)),
  );
  within(context, boxAt(top, Math.max(height - top, SMALLEST_PREVIEW)), (box) => paintPictures(context, pictures, box));
}
