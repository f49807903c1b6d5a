import { describe, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mediaInOutput, upload } from "../../src/features/runs/upload.ts";
import { testUnlessWine } from "../support/needs.ts";
import { wav } from "../support/pictures.ts";
import { scratch } from "../support/scratch.ts";
import { colourImage, IMAGE_TO_IMAGE, node, saved, setup, solid } from "./setup.ts";

const [RED, BLUE] = [solid([255, 0, 0]), solid([0, 0, 255])];

async function withEdit(options) {
  const product = await setup(options);
  const { call, mock, sent } = product;
  return {
    ...product,
    edit: (image, more = {}, overrides = {}) =>
      call("workflow_run", { workflow_ref: IMAGE_TO_IMAGE, overrides: { image, steps: 1, ...overrides }, ...more }),
    /** The bytes behind the name in the last prompt. */
    loaded: () => mock.files.input.read(sent(10).at(-1).image),
  };
}

test.each(["cat.png", "photos/my cat (1).png", "кот..png", "no-extension"])("%s uploads by itself", async (name) => {
  const { put, edit, loaded, uploads } = await withEdit();
  put(name, RED);
  expect((await edit(name)).data.status).toBe("succeeded");
  expect([loaded(), uploads()]).toEqual([RED, 1]);
});

test("a name that the server uses for another picture is neither overwritten nor run by mistake", async () => {
  const { put, edit, loaded, mock, uploads } = await withEdit();
  mock.files.input.write("cat.png", BLUE);
  const { text } = await edit(put("cat.png", RED));
  expect([loaded(), mock.files.input.read("cat.png"), uploads()]).toEqual([RED, BLUE, 1]);
  expect(text).toContain("cat (1).png");
  const { nodes } = mock.submitted[0].extra_data.extra_pnginfo.workflow;
  expect(nodes.find(({ id }) => id === 10).widgets_values[0]).toBe("cat (1).png");
});

test("a sweep over two files of one name runs each, and sends each once", async () => {
  const { put, call, mock, sent, uploads } = await withEdit();
  const sweep = { image: [put("a/x.png", RED), put("b/x.png", BLUE)], steps: [1, 2] };
  await call("workflow_run", { workflow_ref: IMAGE_TO_IMAGE, sweep });
  expect(sent(10).map(({ image }) => mock.files.input.read(image))).toEqual([RED, RED, BLUE, BLUE]);
  expect(uploads()).toBe(2);
});

test("a file is sent once although a stale catalogue makes the checks run twice", async () => {
  const { put, edit, mock, uploads, sent } = await withEdit();
  await edit("example.png");
  mock.models.checkpoints.push("new.safetensors");
  await edit(put("cat.png", RED), {}, { checkpoint: "new.safetensors" });
  expect([sent(4)[1].ckpt_name, uploads()]).toEqual(["new.safetensors", 1]);
});

test("a dry run and a refused run upload nothing", async () => {
  const { put, edit, uploads } = await withEdit();
  expect((await edit(put("cat.png", RED), { dry_run: true })).text).toContain('Would upload "cat.png"');
  expect((await edit("cat.png", {}, { cfg: 1000 })).isError).toBe(true);
  expect(uploads()).toBe(0);
});

test("a server's file is accepted at once, in a subfolder too", async () => {
  const { edit, mock, loaded, uploads } = await withEdit();
  await edit("example.png");
  for (const [name, bytes] of [
    ["new.png", RED],
    ["sub/a.png", BLUE],
  ]) {
    mock.files.input.write(name, bytes);
    expect((await edit(name)).data.status).toBe("succeeded");
    expect(loaded()).toEqual(bytes);
  }
  expect(uploads()).toBe(0);
});

test.each([
  ["exmple.png", '"example.png"'],
  ["sub/absent.png", "neither"],
  ["absent.png [output]", "neither"],
  ["../absent.png", "neither"],
  ["", "neither"],
  ["run:nonesuch", "does not know"],
  ["notes.png", "not an image"],
  ["sound.wav", "holds audio"],
])("%j is refused", async (name, reason) => {
  const { edit, put, mock, uploads } = await withEdit();
  put("notes.png", "BM: a private note");
  put("sound.wav", wav(1));
  expect(await edit(name)).toMatchObject({ isError: true, text: expect.stringContaining(reason) });
  expect([mock.submitted, uploads()]).toEqual([[], 0]);
});

/** `nameOf` gives the name by which a file outside the allowed folders is asked for. */
async function expectToStayHere(nameOf) {
  const { edit, call, workspace, uploads, another, mock } = await withEdit();
  const folder = scratch();
  const outside = join(folder, "private.png");
  writeFileSync(outside, RED);
  const file_path = nameOf(outside, workspace);
  for (const { text } of [await edit(file_path), await call("upload_image", { file_path })]) {
    expect(text).toContain("COMFYUI_UPLOAD_ROOT");
  }
  expect(uploads()).toBe(0);
  await (await another({ COMFYUI_UPLOAD_ROOT: folder })).call("upload_image", { file_path: outside });
  expect(mock.files.input.read("private.png")).toEqual(RED);
}

test("a file outside the allowed folders stays here", () => expectToStayHere((outside) => outside));

testUnlessWine("symlinks")("a file outside the allowed folders stays here, also through a link", () =>
  expectToStayHere((outside, workspace) => {
    symlinkSync(outside, join(workspace, "link.png"));
    return "link.png";
  }),
);

test.each([{}, { COMFYUI_DISABLE_WORKSPACE_SAVE: "true" }])("a run's output feeds the next run (%o)", async (env) => {
  const { runGraph, edit, mock, loaded, sent } = await withEdit({ env });
  const { prompt_id } = (await runGraph({ 1: colourImage(255), 2: saved("1") })).data;
  mock.submitted.length = 0;
  for (const ref of ["run:last", `run:${prompt_id}`]) {
    await edit(ref);
    expect(loaded()).toEqual(mock.files.output.read("out_00001_.png"));
  }
  await edit("out_00001_.png", { dry_run: false });
  expect(sent(10)).toHaveLength(3);
});

describe("a large output with no copy here", () => {
  const output = { filename: "large.png", subfolder: "", type: "output", node: "" };
  const LARGE = Buffer.concat([RED, randomBytes(9_000_000)]);

  test("is uploaded whole", async () => {
    const { mock, context } = await setup();
    mock.files.output.write("large.png", LARGE);
    const name = await upload(await mediaInOutput(output, context), context);
    expect(LARGE.equals(mock.files.input.read(name))).toBe(true);
  });

  test.each([-1, 1])("is not uploaded if its size has changed by %i since it was checked", async (change) => {
    const { mock, context } = await setup();
    mock.files.output.write("large.png", LARGE);
    const media = await mediaInOutput(output, context);
    mock.files.output.write("large.png", Buffer.alloc(LARGE.length + change));
    await expect(upload(media, context)).rejects.toThrow("has changed on the server");
    expect(mock.files.input.list()).not.toContain("large.png");
  });
});

test("of a run's several pictures, one must be chosen", async () => {
  const { runGraph, edit, mock } = await withEdit();
  const graph = { 1: colourImage(1), 2: saved("1", "a"), 3: colourImage(2), 4: saved("3", "sub/b") };
  const { prompt_id } = (await runGraph(graph)).data;
  expect((await edit(`run:${prompt_id}`)).text).toContain("sub/b_00001_.png");
  await edit(`run:${prompt_id}/sub/b_00001_.png`);
  const { image } = mock.submitted[1].prompt[10].inputs;
  expect(mock.files.input.read(image)).toEqual(mock.files.output.read("sub/b_00001_.png"));
});

test("sound uploads by itself too", async () => {
  const { runGraph, put, mock } = await setup();
  const graph = { 1: node("LoadAudio", { audio: "old.wav" }), 2: node("PreviewAudio", { audio: ["1", 0] }) };
  await runGraph(graph, { overrides: { audio: put("voice.wav", wav(1)) } });
  expect(mock.files.input.read(mock.submitted[0].prompt[1].inputs.audio)).toEqual(wav(1));
});

test("upload_image gives a name that runs the uploaded picture, whatever the workspace holds under that name", async () => {
  const { put, call, edit, mock, sent } = await withEdit();
  put("source.png", BLUE);
  const { data } = await call("upload_image", { file_path: put("in/cat.png", RED), filename: "source.png" });
  await edit(data.filename);
  expect([sent(10)[0].image, mock.files.input.read("source.png")]).toEqual(["source.png [input]", RED]);
});

test("upload_image takes a run's file from the copy here once the server has lost it", async () => {
  const { runGraph, call, mock } = await setup();
  const { prompt_id } = (await runGraph({ 1: colourImage(255), 2: saved("1") })).data;
  const bytes = mock.files.output.read("out_00001_.png");
  mock.files.output.delete("out_00001_.png");
  mock.restart();
  const { data } = await call("upload_image", { prompt_id, filename: "out_00001_.png" });
  expect(mock.files.input.read(data.filename)).toEqual(bytes);
  expect((await call("upload_image", { prompt_id, file_path: "a.png" })).isError).toBe(true);
});

test("a file too large for the server names the server's option", async () => {
  const { put, edit, mock } = await withEdit({ mock: { faults: { http: [{ path: "/upload/image", reply: 413 }] } } });
  expect((await edit(put("cat.png", RED))).text).toContain("--max-upload-size");
  expect(mock.submitted).toEqual([]);
});

test("a file over the limit that the server states is refused unsent, and one under it arrives whole", async () => {
  const { put, edit, mock, loaded, uploads } = await withEdit();
  const padded = (bytes) => Buffer.concat([RED, Buffer.alloc(bytes, "\r\n--padding")]);
  mock.featureFlags.max_upload_size = 3_000_000;
  expect((await edit(put("huge.png", padded(3_000_000)))).text).toContain("--max-upload-size");
  expect(uploads()).toBe(0);
  await edit(put("large.png", padded(2_000_000)));
  expect(Buffer.compare(loaded(), padded(2_000_000))).toBe(0);
});
