// A run asks the server less where it can: it has heard the job on the socket, or finds the file on this machine.
import { describe, expect, test } from "bun:test";
import { mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isNearby } from "../../src/features/runs/nearby.ts";
import { Ledger } from "../../src/services/store/ledger.ts";
import { until } from "../support/until.ts";
import { colourImage, node, saved, setup } from "./setup.ts";

const countOf = (mock, route) => mock.requests.filter(({ path }) => path.includes(route)).length;

describe("a job that was heard on the socket", () => {
  const graph = { 1: colourImage(7, 2), 2: saved("1", "a/b"), 3: node("PreviewImage", { images: ["1", 0] }) };

  test("is recorded as its history has it", async () => {
    const { runGraph, mock, context } = await setup();
    const { prompt_id } = (await runGraph(graph)).data;
    const { files, outcome } = new Ledger(context).get(prompt_id);
    const job = await context.comfy.jobs.get(prompt_id);
    expect(job.files).toHaveLength(4);
    expect(files.map(({ filename }) => filename).sort()).toEqual(job.files.map(({ filename }) => filename).sort());
    expect(outcome).toMatchObject({ seconds: job.seconds, cachedNodes: job.cachedNodes });
    for (const { path, subfolder, filename, type } of files)
      expect(readFileSync(path)).toEqual(mock.files[type].read([subfolder, filename].filter(Boolean).join("/")));
  });

  test.each(["32", { __value__: 32 }])(
    "is known again by a cached rerun, though the server converts %j",
    async (width) => {
      const { runGraph, mock } = await setup();
      const converted = { 1: node("EmptyImage", { ...colourImage(7).inputs, width }), 2: saved("1") };
      const picture = async () => readFileSync((await runGraph(converted)).data.image_refs[0].path);
      const first = await picture();
      mock.files.output.delete("out_00001_.png");
      expect(await picture()).toEqual(first);
    },
  );

  test("is still looked up if a node pack took part, whose messages need not be its results", async () => {
    const { runGraph, mock, context } = await setup({ env: { COMFYUI_BROWSER: "none" } });
    const definition = { input: {}, output_node: true, python_module: "custom_nodes.teller" };
    mock.nodes.add("Teller", definition, () => ({ ui: { text: ["real"] } }));
    const { prompt_id } = (await runGraph({ 1: node("Teller", {}) })).data;
    expect(countOf(mock, `/history/${prompt_id}`)).toBeGreaterThan(0);
    expect(new Ledger(context).get(prompt_id).outcome.texts).toEqual([{ node: "1", text: "real" }]);
  });
});

describe("an output folder on this machine", () => {
  /** The server names `folder` as its own. `onDisk` gives what appears there for each file that it saves. */
  async function withFolder(onDisk = (bytes) => bytes) {
    const product = await setup();
    const { mock, workspace, runGraph } = product;
    const folder = join(workspace, "ComfyUI", "output");
    const [checkpoints, clip] = [["models", join(folder, "checkpoints")], [join(folder, "clip")]];
    mock.faults.http.push({ path: "/internal/folder_paths", reply: 200, body: { checkpoints, clip } });
    const disk = { change: onDisk, after: () => {} };
    const write = mock.files.output.write.bind(mock.files.output);
    mock.files.output.write = (name, bytes) => {
      write(name, bytes);
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), disk.change(bytes));
      disk.after(join(folder, name));
    };
    let colour = 0;
    /** Checks the copy, and says whether it was downloaded. */
    async function run() {
      const before = countOf(mock, "/view");
      const { data } = await runGraph({ 1: colourImage(++colour), 2: saved("1", "sub/out") }, { max_images: 0 });
      expect(readFileSync(data.image_refs[0].path)).toEqual(mock.files.output.read(mock.files.output.list().at(-1)));
      return countOf(mock, "/view") > before;
    }
    return { ...product, disk, run };
  }

  async function proven() {
    const product = await withFolder();
    expect(await product.run()).toBe(true);
    await until(() => isNearby(product.context.comfy));
    return product;
  }

  test("is read once it has held what the server sent", async () => {
    const { run } = await proven();
    expect(await run()).toBe(false);
  });

  test("is not read if it belongs to another ComfyUI, as behind a tunnel", async () => {
    const { run, mock } = await withFolder(() => "another picture");
    await run();
    await until(() => countOf(mock, "/folder_paths") > 0);
    for (let again = 0; again < 3; again++) expect(await run()).toBe(true);
  });

  test.each([
    ["is older than the run", (path) => utimesSync(path, 1000, 1000)],
    ["is not there", rmSync],
  ])("is passed over for a file that %s", async (_, after) => {
    const { run, disk } = await proven();
    Object.assign(disk, { change: () => "an old picture", after });
    expect(await run()).toBe(true);
  });

  test("has to be shown again after a restart", async () => {
    const { run, disk, mock, context } = await proven();
    mock.restart();
    await until(() => !context.comfy.socket.isOpen);
    disk.change = () => "another picture";
    expect(await run()).toBe(true);
  });
});
