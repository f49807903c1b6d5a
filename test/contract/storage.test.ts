import { expect, test } from "bun:test";
import { BUILT_IN } from "../../src/mock/nodes/built-in.ts";
import { mockComfy } from "../support/easel.ts";
import { wire } from "../support/wire.ts";
import { describeBoth, FOLDER } from "./servers.ts";

describeBoth("files", (start) => {
  test("an upload keeps its name for the same bytes, and gets a new one for others", async () => {
    const api = await start();
    const stem = crypto.randomUUID();
    const upload = async (text) =>
      (await api.upload(`${stem}.txt`, text, { subfolder: FOLDER, type: "temp" })).body.name;
    expect([await upload("a"), await upload("a"), await upload("b")]).toEqual([
      `${stem}.txt`,
      `${stem}.txt`,
      `${stem} (1).txt`,
    ]);
    expect((await api.view({ filename: `${stem} (1).txt`, subfolder: FOLDER, type: "temp" })).body).toBe("b");
    expect((await api.view({ filename: `${FOLDER}/${stem}.txt`, type: "temp" })).status).toBe(404);
  });

  test("user data is saved, listed, moved and deleted under one encoded segment", async () => {
    const api = await start();
    const stem = `${crypto.randomUUID()} é`;
    const [first, second] = ["a", "b"].map((end) => encodeURIComponent(`${FOLDER}/${stem}${end}.json`));
    expect((await api.post(`/userdata/${first}`, "[1]")).body).toBe(`${FOLDER}/${stem}a.json`);
    expect((await api.post(`/userdata/${first}?overwrite=false`, "[2]")).status).toBe(409);
    const listed = await api.get(`/userdata?dir=${FOLDER}&recurse=true&full_info=true`);
    expect(listed.body).toContainEqual(expect.objectContaining({ path: `${stem}a.json`, size: 3 }));
    await api.post(`/userdata/${first}/move/${second}`);
    expect((await api.get(`/userdata/${second}`)).body).toEqual([1]);
    expect((await api.send("DELETE", `/userdata/${second}`)).status).toBe(204);
    expect((await api.get(`/userdata/${first}`)).status).toBe(404);
  });
});

describeBoth("discovery", (start) => {
  test.each([
    ["GET", "/nope", 404],
    ["POST", "/nope", 405],
    ["GET", "/jobs", 404],
    ["GET", "/api/internal/logs", 404],
    ["GET", "/internal/logs/raw", 200],
    ["GET", "/api/system_stats", 200],
    ["GET", "/models/checkpoints", 200],
    ["GET", "/models/nope", 404],
    ["GET", "/object_info/NoSuchClass", 200],
  ])("%s %s gives %d", async (method, path, status) => {
    expect((await (await start()).send(method, path)).status).toBe(status);
  });

  test("the mock's built-in classes have the same inputs, order, ranges and outputs", async () => {
    const [api, mock] = [await start(), wire((await mockComfy()).url)];
    // The mock has one set of classes, those of its newest version.
    const { system } = (await mock.get("/system_stats")).body;
    if (api.version !== system.comfyui_version)
      return expect((await api.get("/object_info/KSampler")).body.KSampler.output).toEqual(["LATENT"]);
    const outline = ({ input, output, output_name, output_node, api_node }) => ({
      inputs: Object.entries({ ...input.required, ...input.optional }).map(([name, [type, options = {}]]) => {
        const { min, max, control_after_generate } = options;
        return [name, Array.isArray(type) ? "COMBO" : type, name in input.required, min, max, control_after_generate];
      }),
      outputs: [output, output_name, output_node, Boolean(api_node)],
    });
    for (const name of Object.keys(BUILT_IN)) {
      const [theirs, ours] = await Promise.all(
        [api, mock].map(async ({ get }) => (await get(`/object_info/${name}`)).body[name]),
      );
      // A server started with --disable-api-nodes has no paid ones.
      if (theirs || !ours.api_node) expect({ name, ...outline(ours) }).toEqual({ name, ...outline(theirs) });
    }
  });
});
