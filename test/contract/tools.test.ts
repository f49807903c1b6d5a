// What the tools promise, on every kind of server. Each is checked against what the ComfyUI behind it recorded.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { randomInt } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringifyJson } from "../../src/base/json.ts";
import { startMock } from "../../src/mock/index.ts";
import { describeProxy, PROXY_TOKEN, startProxy } from "../support/api-proxy.ts";
import { easel } from "../support/easel.ts";
import { describeReal, REAL_URL } from "../support/needs.ts";
import { node, wire } from "../support/wire.ts";
import { FOLDER, freshImage, OLDEST } from "./servers.ts";

const INVERT = {
  ...freshImage(),
  1: node("ImageInvert", { image: ["3", 0] }),
  3: node("LoadImage", { image: "a.png" }),
};
const colours = (count) => Array.from({ length: count }, () => randomInt(0xffffff));

function promises(startComfy, isProxied) {
  let comfy = {};
  let proxy = null;
  beforeAll(async () => {
    comfy = await startComfy();
    proxy = isProxied ? await startProxy(comfy.url) : null;
  }, 150_000);
  afterAll(() => Promise.all([proxy?.close(), comfy.close?.()]));

  async function start(workflow) {
    const v2 = { COMFY_API_KEY: PROXY_TOKEN, COMFYUI_CATALOGUE: "v1", COMFYUI_SERVER_URL__V1: comfy.url };
    const user = await easel(proxy?.url ?? comfy.url, proxy ? v2 : {});
    const api = wire(comfy.url);
    const save = (graph) => writeFileSync(join(user.workspace, "w.json"), stringifyJson(graph));
    save(workflow);
    async function run(args) {
      const reply = await user.call("workflow_run", { workflow_ref: "w.json", timeout: 50, max_images: 0, ...args });
      return { ...reply, id: reply.data.prompt_id };
    }
    const savedBy = async (id) => (await api.view((await api.finished(id)).outputs[2].images[0])).bytes;
    return { ...user, api, save, run, savedBy };
  }

  test("status reaches it", async () => {
    const { data } = await (await start({})).call("status");
    expect(data).toMatchObject({ reachable: true, kind: isProxied ? "v2" : "comfyui", problems: [] });
  });

  test("a run sends the values that were asked for, and brings its file here unchanged", async () => {
    const { run, api, savedBy, workspace } = await start(freshImage());
    const { id, data } = await run({ overrides: { "1.width": 40 } });
    expect(data.status).toBe("succeeded");
    expect((await api.finished(id)).prompt[2][1].inputs.width).toBe(40);
    const folder = join(workspace, "comfyui", id);
    expect(readdirSync(folder).map((name) => readFileSync(join(folder, name)))).toEqual([
      Buffer.from(await savedBy(id)),
    ]);
  });

  test("a 64-bit integer arrives exact", async () => {
    const value = 2n ** 63n - 1n;
    const more = { 3: node("PrimitiveInt", { value }), 4: node("PreviewAny", { source: ["3", 0] }) };
    const { run, api } = await start({ ...freshImage(), ...more });
    expect((await api.finished((await run()).id)).outputs[4].text).toEqual([`${value}`]);
  });

  test("a run's output is the next one's input, and that one can run again", async () => {
    const { run, save, api, savedBy } = await start(freshImage());
    const first = await run();
    save(INVERT);
    const second = await run({ overrides: { image: `run:${first.id}` } });
    const again = await run({ workflow_ref: `run:${second.id}` });
    expect([second.data.status, again.data.status]).toEqual(["succeeded", "succeeded"]);
    for (const { id } of [second, again]) {
      const filename = (await api.finished(id)).prompt[2][3].inputs.image;
      expect((await api.view({ filename, type: "input" })).bytes).toEqual(await savedBy(first.id));
    }
  });

  test("the name of an upload works in a later call", async () => {
    const { run, save, call } = await start(freshImage());
    const { filename } = (await call("upload_image", { prompt_id: (await run()).id })).data;
    save(INVERT);
    expect((await run({ overrides: { image: filename } })).data.status).toBe("succeeded");
  });

  test("a picture in the server's input folder is taken by its name", async () => {
    const { run, save, api, savedBy } = await start(freshImage());
    const { name } = (await api.upload(`${crypto.randomUUID()}.png`, await savedBy((await run()).id))).body;
    save(INVERT);
    const { id } = await run({ overrides: { image: name } });
    expect((await api.finished(id)).prompt[2][3].inputs.image).toBe(name);
  });

  test("a sweep runs each value", async () => {
    const { run, api } = await start(freshImage());
    const values = colours(3);
    const { runs } = (await run({ sweep: { "1.color": values } })).data;
    const entries = await Promise.all(runs.map(({ prompt_id }) => api.finished(prompt_id)));
    expect(entries.map(({ prompt }) => prompt[2][1].inputs.color)).toEqual(values);
  });

  test("a batch saves a file for each row", async () => {
    const { run, workspace } = await start(freshImage());
    const rows = colours(6).map((color, index) => ({ name: `row${index}`, "1.color": color }));
    expect((await run({ rows, output_dir: "out" })).isError).toBeFalsy();
    for (const { name, "1.color": color } of rows)
      expect(readFileSync(join(workspace, "out", `${name}.png`), "latin1")).toMatch(
        new RegExp(`"color": ?${color}\\b`),
      );
  });

  test("a node that raises fails the run, and is named", async () => {
    const { run, api } = await start({ ...INVERT, 3: node("LoadImage", { image: `${FOLDER}/corrupt.png` }) });
    await api.upload("corrupt.png", "not a picture", { subfolder: FOLDER });
    const { text, data, isError } = await run();
    expect([isError, data.status]).toEqual([true, "failed"]);
    expect(text).toContain("LoadImage");
  });

  test("the models that it lists are ComfyUI's", async () => {
    const { call, api } = await start({});
    const { text } = await call("list_models", { folder: "checkpoints" });
    const { body: names } = await api.get("/models/checkpoints");
    expect(names.slice(0, 3).filter((name) => !text.includes(name))).toEqual([]);
    expect(text).not.toContain("API v2");
  });

  test("a value out of range is refused before anything is sent", async () => {
    const { run } = await start(freshImage());
    expect((await run({ overrides: { "1.width": 99999 } })).data.error).toMatch(/^Nothing was queued.*width/s);
  });
}

const real = async () => ({ url: REAL_URL });

describe("the mock: tools", () => promises(startMock));
describe(`the mock of ${OLDEST}: tools`, () => promises(() => startMock({ version: OLDEST })));
describeReal("a real ComfyUI: tools", () => promises(real));
describeProxy("API v2 in front of", () => {
  describe("the mock: tools", () => promises(startMock, true));
  describeReal("a real ComfyUI: tools", () => promises(real, true));
});
