import { expect, test } from "bun:test";
import { appendFileSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import * as fc from "fast-check";
import { Refusal } from "../../src/base/errors.ts";
import { embeddedWorkflow } from "../../src/media/metadata.ts";
import { describeShared, SHARED } from "../support/needs.ts";
import { join, png, pngChunk, riffChunk, uint32 } from "../support/pictures.ts";
import { scratch } from "../support/scratch.ts";

const workflow = '{"nodes":[],"seed":18446744073709551615,"note":"лиса"}';
const path = `${scratch()}/media`;

function read(bytes) {
  writeFileSync(path, bytes);
  return embeddedWorkflow(path);
}

const pngWith = (...chunks) => png(2, 2, () => [0, 0, 0], { chunks });
const box = (type, ...content) => join(uint32(join(...content).length + 8), type, ...content);
const element = (id, ...content) => join(Buffer.from(id, "hex"), [0x80 | join(...content).length], ...content);
const counted = (text) => join(uint32(Buffer.byteLength(text), "LE"), text);

function movieTags(key, text) {
  const items = box("ilst", box(uint32(1), box("data", uint32(1), uint32(0), text)));
  return box("moov", box("udta", box("meta", uint32(0), box("keys", uint32(0), uint32(1), box("mdta", key)), items)));
}

function exif(text) {
  const entry = join([1, 15, 0, 2], uint32(Buffer.byteLength(text) + 1), uint32(26));
  return join("Exif\0\0MM\0*", uint32(8), [0, 1], entry, uint32(0), text, [0]);
}

function flac(comment) {
  const comments = join(counted("vendor"), uint32(1, "LE"), counted(comment));
  return join("fLaC", uint32(34), Buffer.alloc(34, 1), uint32(0x84000000 + comments.length), comments);
}

const FILES = {
  "PNG, international text": pngWith(pngChunk("iTXt", "workflow\0\0\0ru\0\0", workflow)),
  "PNG, compressed": pngWith(pngChunk("iTXt", "workflow\0\x01\0\0\0", deflateSync(workflow))),
  WebP: riffChunk("RIFF", "WEBP", riffChunk("VP8L", "odd"), riffChunk("EXIF", exif(`Workflow:${workflow}`))),
  MP4: join(box("ftyp", "isom"), movieTags("workflow", workflow)),
  "MP4, in the comment": join(box("ftyp", "isom"), movieTags("comment", `{"workflow":${workflow}}`)),
  Matroska: join(
    element("1a45dfa3"),
    element(
      "18538067",
      element("1254c367", element("7373", element("67c8", element("45a3", "WORKFLOW"), element("4487", workflow)))),
    ),
  ),
  FLAC: flac(`workflow=${workflow}`),
  EXR: join(
    "v/1\x01",
    uint32(2, "LE"),
    "gamma\0float\0",
    counted("1234"),
    "workflow\0string\0",
    counted(workflow),
    [0],
  ),
  GLB: join("glTF", uint32(2, "LE"), uint32(0), glbChunk()),
};

function glbChunk() {
  const json = JSON.stringify({ asset: { extras: { workflow } } });
  return join(uint32(Buffer.byteLength(json), "LE"), "JSON", json);
}

test.each(Object.keys(FILES))("%s", async (name) => {
  expect(await read(FILES[name])).toEqual({ workflow });
});

test("a file without a workflow gives nothing", async () => {
  for (const bytes of [pngWith(pngChunk("tEXt", "Title\0a fox")), "", "text"]) expect(await read(bytes)).toEqual({});
});

test("tags after 5 GB of video are found", async () => {
  const start = join(box("ftyp", "isom"), uint32(1), "mdat", uint32(1), uint32(2 ** 30));
  writeFileSync(path, start);
  truncateSync(path, 12 + 5 * 2 ** 30);
  appendFileSync(path, movieTags("workflow", workflow));
  expect(await embeddedWorkflow(path)).toEqual({ workflow });
});

test("text that inflates past the limit is refused", async () => {
  const bomb = pngWith(pngChunk("zTXt", "workflow\0\0", deflateSync(Buffer.alloc(51_000_000), { level: 1 })));
  await expect(read(bomb)).rejects.toThrow("larger than the limit of 50 MB");
});

async function survivesDamage(files) {
  const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 1, 0x7f, 0x80, 0xff)), { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...files), edits, fc.option(fc.nat(), { freq: 2 }), async (file, changes, cut) => {
      const bytes = Buffer.from(file);
      for (const [at, value] of changes) bytes[at % bytes.length] = value;
      const result = await read(bytes.subarray(0, cut === null ? undefined : cut % bytes.length)).catch(
        (error) => error,
      );
      if (result instanceof Error) expect(result).toBeInstanceOf(Refusal);
      else for (const text of Object.values(result)) expect(text).toBeString();
    }),
    { numRuns: 500 },
  );
}

test("a damaged file is read or refused", () => survivesDamage(Object.values(FILES)));

describeShared("files written by a real ComfyUI", () => {
  const folder = `${SHARED}/recordings/outputs`;
  const expected = JSON.parse(readFileSync(`${folder}/expected.json`, "utf8"));
  const names = Object.keys(expected);

  test.each(names)("%s", async (name) => {
    const { workflow, prompt } = await embeddedWorkflow(`${folder}/${name}`);
    expect(JSON.parse(workflow)).toEqual(expected[name].workflow);
    if (expected[name].prompt.$raw) expect(prompt).toBe(expected[name].prompt.$raw);
    else expect(JSON.parse(prompt)).toEqual(expected[name].prompt);
  });

  test("are read or refused when damaged", () =>
    survivesDamage(names.map((name) => readFileSync(`${folder}/${name}`))));
});
