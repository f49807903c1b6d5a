import { expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Hono } from "hono";
import { startMock } from "../../src/mock/index.ts";
import { mockComfy } from "../support/easel.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { flatImage, node, wire } from "../support/wire.ts";

test("a prefix and credentials hold for routes and the socket", async () => {
  const mock = await mockComfy({
    prefix: "/gpu/1",
    requireHeaders: { "X-Key": "k" },
    basicAuth: { user: "é", password: "p" },
  });
  const headers = { "X-Key": "k", Authorization: "Basic w6k6cA==" };
  expect((await wire(mock.url, { "X-Key": "k" }).get("/queue")).status).toBe(401);
  expect(
    await wire(mock.url)
      .listen("a")
      .catch(() => "refused"),
  ).toBe("refused");
  expect((await wire(new URL(mock.url).origin, headers).get("/queue")).status).toBe(404);

  const api = wire(mock.url, headers);
  const { ended } = await api.listen("a");
  const prompt = flatImage({ width: "8", unknown: 2n ** 64n });
  await ended((await api.post("/api/prompt?x=1", { prompt, client_id: "a" })).body.prompt_id);
  expect(mock.requests.at(-1)).toMatchObject({
    method: "POST",
    path: "/gpu/1/api/prompt?x=1",
    headers: { "x-key": "k" },
  });
  expect(mock.submitted).toEqual([{ prompt, client_id: "a" }]);
});

test("as 0.3.64 it has no jobs routes or prices, and shows partner keys in the queue", async () => {
  const mock = await mockComfy({ version: "0.3.64", faults: { hold: true } });
  const api = wire(mock.url);
  await api.post("/prompt", { prompt: flatImage(), prompt_id: "any text", extra_data: { api_key_comfy_org: "key" } });
  await until(() => mock.queue.running);
  expect((await api.get("/queue")).body.queue_running).toMatchObject([
    [0, "any text", {}, { api_key_comfy_org: "key" }, ["2"]],
  ]);
  expect((await api.get("/api/jobs")).status).toBe(404);
  expect((await api.post("/api/jobs/any/cancel")).status).toBe(405);
  expect((await api.get("/object_info/OpenAIDalle3")).body.OpenAIDalle3).not.toHaveProperty("price_badge");
  expect((await api.post("/prompt", { prompt: { 1: node("Nope", {}) } })).body.error.type).toBe("invalid_prompt");
});

test("as Windows it writes backslashes, and demands them in model names", async () => {
  const api = wire((await mockComfy({ windows: true })).url);
  expect((await api.get("/object_info/LoraLoader")).body.LoraLoader.input.required.lora_name[0]).toEqual([
    "styles\\ink.safetensors",
  ]);
  const [file] = (await api.run(flatImage({}, "a/b/c"))).outputs[2].images;
  expect(file.subfolder).toBe("a\\b");
  expect((await api.view(file)).status).toBe(200);
});

test("each user has user data of their own", async () => {
  const mock = await mockComfy({ users: ["ada", "bob"] });
  await wire(mock.url, { "Comfy-User": "ada" }).post("/userdata/a.json", "1");
  expect([...mock.users.values()].map((folder) => folder.list())).toEqual([["a.json"], []]);
  expect((await wire(mock.url).get("/userdata/a.json")).status).toBe(500);
});

test("models, inputs and classes that appear later are offered at once", async () => {
  const root = scratch();
  const mock = await mockComfy({ root });
  mkdirSync(join(root, "models/checkpoints"), { recursive: true });
  writeFileSync(join(root, "models/checkpoints/disk.safetensors"), "");
  mock.models.checkpoints = ["listed.ckpt"];
  mock.files.input.write("new.png", "");
  mock.nodes.add("Shout", { input: { required: { text: ["STRING"] } }, output_node: true }, ({ inputs }) => ({
    ui: { text: [inputs.text.toUpperCase()] },
  }));
  const api = wire(mock.url);
  const { body } = await api.get("/object_info");
  expect(body.CheckpointLoaderSimple.input.required.ckpt_name[0]).toEqual(["disk.safetensors", "listed.ckpt"]);
  expect(body.LoadImage.input.required.image[0]).toEqual(["example.png", "new.png"]);
  expect((await api.run({ 1: node("Shout", { text: "hi" }) })).outputs).toEqual({ 1: { text: ["HI"] } });
});

test("a templates folder replaces the built-in templates", async () => {
  const templates = scratch();
  await expect(startMock({ templates })).rejects.toThrow("has no index.json");
  writeFileSync(join(templates, "index.json"), "[7]");
  const api = wire((await mockComfy({ templates })).url);
  expect((await api.get("/templates/index.json")).body).toEqual([7]);
  expect((await api.get("/templates/default.json")).status).toBe(404);
});

test("a file that is no node catalogue, and a port that is taken, are refused by name", async () => {
  const objectInfo = join(scratch(), "workflow.json");
  writeFileSync(objectInfo, '{"nodes": []}');
  await expect(startMock({ objectInfo })).rejects.toThrow("does not hold node classes");
  const { port } = new URL((await mockComfy()).url);
  await expect(startMock({ port: Number(port) })).rejects.toThrow(`Cannot listen on http://127.0.0.1:${port}`);
});

test("a plug-in adds routes and an extension, and reaches one socket", async () => {
  function plugin(server) {
    server.extensions.push("/extensions/pack/a.js");
    return new Hono().post("/pack/ping", (c) => c.json(server.sockets.send("ping", 1, "tab") ?? "sent"));
  }
  const api = wire((await mockComfy({ plugins: [plugin] })).url);
  const { frames } = await api.listen("tab");
  expect((await api.post("/api/pack/ping")).body).toBe("sent");
  expect(await until(() => frames[1])).toEqual({ type: "ping", data: 1 });
  expect((await api.get("/extensions")).body).toEqual(["/extensions/pack/a.js"]);
});

test("as Comfy Cloud it picks ids itself, tells every socket, and serves files from a second origin", async () => {
  const mock = await mockComfy({ cloud: { apiKey: "key" } });
  const api = wire(mock.url, { "X-API-Key": "key" });
  expect((await wire(mock.url).get("/api/queue")).status).toBe(401);
  for (const path of ["/queue", "/api/history", "/api/models", "/api/object_info/KSampler"]) {
    expect([path, (await api.get(path)).status]).toEqual([path, 404]);
  }
  const { name } = (await api.upload("a.png", "bytes", { type: "input", subfolder: "ignored" })).body;
  expect([name, String(mock.files.input.read(name))]).toEqual([expect.stringMatching(/^\w{64}\.png$/), "bytes"]);
  const { ended } = await api.listen("other", "&token=key");
  const ours = crypto.randomUUID();
  const { prompt_id } = (await api.post("/api/prompt", { prompt: flatImage(), prompt_id: ours })).body;
  expect(prompt_id).not.toBe(ours);
  await ended(prompt_id);
  const [file] = (await api.get(`/api/jobs/${prompt_id}`)).body.outputs[2].images;
  expect((await api.get(`/api/view?${new URLSearchParams(file)}`)).bytes).toEqual(
    mock.files.output.read(file.filename),
  );
  expect(mock.storage.requests).toHaveLength(1);
});
