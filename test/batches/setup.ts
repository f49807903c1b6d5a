import { readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { colourImage, node, saved, setup } from "../runs/setup.ts";
import { pathsIn } from "../support/scratch.ts";

/** Saves one flat picture, whose colour is the column `color`. */
export const FLAT = { 1: colourImage(0), 2: saved("1") };
export const INVERT = {
  1: node("LoadImage", { image: "example.png" }),
  2: node("ImageInvert", { image: ["1", 0] }),
  3: saved("2"),
};

export const colours = (count) => Array.from({ length: count }, (_, at) => ({ name: `c${at + 1}`, color: at + 1 }));

export const filesIn = (folder) =>
  pathsIn(folder)
    .filter((name) => /^[^.].*\./.test(name))
    .sort();

/** The prompt that the server wrote into a picture. */
export function promptIn(path) {
  const bytes = readFileSync(path);
  const at = bytes.indexOf("tEXtprompt\0");
  return JSON.parse(bytes.toString("latin1", at + 11, at + 4 + bytes.readUInt32BE(at - 4)));
}

export const tableIn = (path) => Papa.parse(readFileSync(path, "utf8"), { header: true, skipEmptyLines: true }).data;

export async function setupBatch(options) {
  const product = await setup(options);
  const out = (...names) => join(product.workspace, "out", ...names);
  return {
    ...product,
    out,
    batch: (graph, more) => product.runGraph(graph, { output_dir: "out", max_images: 0, ...more }),
    saved: () => filesIn(out()),
    colourOf: (name) => promptIn(out(name))[1].inputs.color,
    results: () => tableIn(out("results.csv")),
  };
}
