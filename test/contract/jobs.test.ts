import { expect, test } from "bun:test";
import { parseJson } from "../../src/base/json.ts";
import { node } from "../support/wire.ts";
import { describeBoth, FOLDER, freshImage } from "./servers.ts";

function pngText(bytes, key) {
  const file = Buffer.from(bytes);
  const at = file.indexOf(`tEXt${key}\0`);
  return parseJson(file.toString("latin1", at + key.length + 5, at + 4 + file.readUInt32BE(at - 4)));
}

describeBoth("jobs", (start) => {
  test("a job tells its submitter of each stage, and is in history by the last message", async () => {
    const api = await start();
    const [client_id, prompt_id] = [crypto.randomUUID(), crypto.randomUUID()];
    const [submitter, bystander] = [await api.listen(client_id), await api.listen(crypto.randomUUID())];
    const { body } = await api.post("/api/prompt", { prompt: freshImage(), client_id, prompt_id });
    expect(body).toEqual({ prompt_id, number: expect.any(Number), node_errors: {} });
    await submitter.ended(prompt_id);

    const about = ({ frames }) =>
      frames.filter(({ type, data }) => data.prompt_id === prompt_id && type !== "progress_state");
    expect(submitter.frames[0]).toMatchObject({ type: "status", data: { sid: client_id } });
    expect(about(submitter).map(({ type, data }) => ("node" in data ? `${type} ${data.node}` : type))).toEqual([
      "execution_start",
      "execution_cached",
      "executing 1",
      "executing 2",
      "executed 2",
      "execution_success",
      "executing null",
    ]);
    expect(about(bystander)).toEqual([]);
    const { status, outputs } = (await api.get(`/history/${prompt_id}`)).body[prompt_id];
    expect(status).toMatchObject({ status_str: "success", completed: true });
    expect(await api.get(`/api/jobs/${prompt_id}`)).toMatchObject(
      api.has.jobs ? { body: { status: "completed", outputs, outputs_count: 1 } } : { status: 404 },
    );
  });

  test("a saved picture has the size asked for, and carries prompt and workflow", async () => {
    const api = await start();
    const prompt = freshImage({ width: 40, height: 24 });
    const workflow = { nodes: [], seed: 2n ** 64n - 1n, title: "狐" };
    const { outputs } = await api.run(prompt, { extra_data: { extra_pnginfo: { workflow } } });
    const [file] = outputs[2].images;
    expect(file).toEqual({ filename: expect.stringMatching(/^image_\d{5}_\.png$/), subfolder: FOLDER, type: "output" });
    const { bytes } = await api.view(file);
    expect(await new Bun.Image(bytes).metadata()).toMatchObject({ width: 40, height: 24, format: "png" });
    expect(pngText(bytes, "prompt")).toEqual(prompt);
    expect(pngText(bytes, "workflow")).toEqual(workflow);
  });

  test("a graph that runs twice in a row is served from the cache", async () => {
    const api = await start();
    const prompt = freshImage();
    // Numbers this close leave no room for someone else's job in between.
    const send = async (number) => (await api.post("/prompt", { prompt, number })).body.prompt_id;
    const ids = await Promise.all([send(-0.51), send(-0.5)]);
    const entries = await Promise.all(ids.map(api.finished));
    expect(entries[1].outputs).toEqual(entries[0].outputs);
    expect(entries.map(({ status }) => status.messages[1][1].nodes.length).sort()).toEqual([0, 2]);
  });

  test("values are coerced as Python does, and 64-bit integers stay exact", async () => {
    const api = await start();
    const cases = [
      ["PrimitiveInt", "12", "12"],
      ["PrimitiveInt", 1.9, "1"],
      ["PrimitiveInt", 2n ** 63n - 1n, "9223372036854775807"],
      ["PrimitiveBoolean", "false", "True"],
      ["PrimitiveString", null, "None"],
    ];
    const nodes = cases.flatMap(([type, value], index) => [
      [`in${index}`, node(type, { value })],
      [`out${index}`, node("PreviewAny", { source: [`in${index}`, 0] })],
    ]);
    const { outputs } = await api.run(Object.fromEntries(nodes));
    expect(cases.map((_, index) => outputs[`out${index}`].text[0])).toEqual(cases.map(([, , shown]) => shown));
  });

  test("audio and video are saved under core's keys and names", async () => {
    const api = await start();
    const { input } = (await api.get("/object_info/SaveVideo")).body.SaveVideo;
    const codec = "codec" in input.required ? "codec" : "format.codec";
    const { outputs } = await api.run({
      1: freshImage({ batch_size: 2 })[1],
      2: node("CreateVideo", { images: ["1", 0], fps: 8 }),
      3: node("SaveVideo", { video: ["2", 0], filename_prefix: `${FOLDER}/v`, format: "auto", [codec]: "auto" }),
      4: node("EmptyAudio", { duration: 0.1, sample_rate: 8000, channels: 1 }),
      5: node("SaveAudio", { audio: ["4", 0], filename_prefix: `${FOLDER}/a` }),
    });
    expect(outputs[3]).toMatchObject({
      images: [{ filename: expect.stringMatching(/^v_\d{5}_\.mp4$/) }],
      animated: [true],
    });
    expect(outputs[5]).toMatchObject({ audio: [{ filename: expect.stringMatching(/^a_\d{5}_?\.flac$/) }] });
    expect((await api.view(outputs[3].images[0])).body.slice(4, 8)).toBe("ftyp");
    expect((await api.view(outputs[5].audio[0])).body).toStartWith("fLaC");
  });

  test("a node that raises fails the job, and is named", async () => {
    const api = await start();
    await api.upload("corrupt.png", "not a picture", { subfolder: FOLDER });
    const { status, prompt } = await api.run({
      ...freshImage(),
      1: node("LoadImage", { image: `${FOLDER}/corrupt.png` }),
    });
    expect(status).toMatchObject({ status_str: "error", completed: false });
    expect(status.messages.at(-1)).toMatchObject(["execution_error", { node_id: "1", node_type: "LoadImage" }]);
    expect((await api.get(`/api/jobs/${prompt[1]}`)).body.status).toBe(api.has.jobs ? "failed" : undefined);
  });

  test("an unknown id is empty in history, missing from jobs, and cancels nothing", async () => {
    const api = await start();
    const id = crypto.randomUUID();
    expect(await api.get(`/history/${id}`)).toMatchObject({ status: 200, body: {} });
    expect(await api.get(`/api/jobs/${id}`)).toMatchObject({
      status: 404,
      body: api.has.jobs ? { error: "Job not found" } : "",
    });
    expect(await api.post(`/api/jobs/${id}/cancel`)).toMatchObject(
      api.has.jobCancel ? { body: { cancelled: false } } : { status: 405 },
    );
    expect((await api.post("/interrupt", { prompt_id: id })).status).toBe(200);
  });
});
