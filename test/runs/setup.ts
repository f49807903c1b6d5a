// A mock ComfyUI with the product pointed at it.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { easel, mockComfy } from "../support/easel.ts";
import { png } from "../support/pictures.ts";

export const TEXT_TO_IMAGE = "server:workflows/text-to-image.json";
export const IMAGE_TO_IMAGE = "server:workflows/image-to-image.json";
export const SMALL = { width: 64, height: 64, steps: 2 };

export const node = (class_type, inputs) => ({ class_type, inputs });
export const solid = (colour, side = 16) => png(side, side, () => colour);
export const colourImage = (color, batch_size = 1) => node("EmptyImage", { width: 32, height: 32, batch_size, color });
export const saved = (from, filename_prefix = "out") => node("SaveImage", { images: [from, 0], filename_prefix });
export const replyBytes = ({ text, images = [] }) =>
  images.reduce((sum, { data }) => sum + Math.ceil(data.length / 3) * 4, Buffer.byteLength(text));

export async function setup({ mock: options, env, caller } = {}) {
  const mock = await mockComfy(options);
  const product = await easel(mock.url, env, caller);
  function put(name, content) {
    const path = join(product.workspace, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(
      path,
      content instanceof Uint8Array || typeof content === "string" ? content : JSON.stringify(content),
    );
    return path;
  }
  return {
    ...product,
    mock,
    put,
    run: (overrides = {}, more = {}) =>
      product.call("workflow_run", { workflow_ref: TEXT_TO_IMAGE, overrides: { ...SMALL, ...overrides }, ...more }),
    runGraph: (graph, more = {}) => product.call("workflow_run", { workflow_ref: put("graph.json", graph), ...more }),
    /** The inputs of one node in each prompt that the server received. */
    sent: (id) => mock.submitted.map(({ prompt }) => prompt[id].inputs),
    uploads: () => mock.requests.filter(({ path }) => path.endsWith("/upload/image")).length,
    /** Another process of the same user. */
    another: (more = {}, otherCaller = {}) => easel(mock.url, { ...product.env, ...more }, otherCaller),
  };
}

/** An output node that reports `ui` and nothing else. */
export function addReporter(mock, ui) {
  mock.nodes.add("Reporter", { input: {}, output_node: true }, () => ({ ui }));
  return { 1: node("Reporter", {}) };
}
