import { expect, test } from "bun:test";
import { node } from "../support/wire.ts";
import { describeBoth, freshImage } from "./servers.ts";

const fedBy = (source, more = {}) => ({ ...freshImage(), 1: source, ...more });
const scale = { image: ["3", 0], width: 8, height: 8, crop: "disabled" };

/** The error's type, the node that is blamed, and a graph that has it. */
const FAULTS = [
  ["required_input_missing", 1, freshImage({ width: undefined })],
  ["invalid_input_type", 1, freshImage({ width: "wide" })],
  ["value_smaller_than_min", 1, freshImage({ width: 0 })],
  ["value_bigger_than_max", 1, freshImage({ width: 99999 })],
  ["bad_linked_input", 1, freshImage({ width: [1, 2, 3] })],
  ["value_not_in_list", 1, fedBy(node("ImageScale", { ...scale, upscale_method: "nope" }), { 3: freshImage()[1] })],
  ["custom_validation_failed", 1, fedBy(node("LoadImage", { image: "no-such-picture.png" }))],
  ["return_type_mismatch", 2, fedBy(node("EmptyLatentImage", { width: 64, height: 64, batch_size: 1 }))],
  ["exception_during_inner_validation", 1, fedBy(node("ImageInvert", { image: ["99", 0] }))],
  [
    "dependency_cycle",
    1,
    fedBy(node("ImageInvert", { image: ["3", 0] }), { 3: node("ImageInvert", { image: ["1", 0] }) }),
  ],
];

describeBoth("validation", (start) => {
  test.each(FAULTS)("%s", async (type, blamed, prompt) => {
    const api = await start();
    const { status, body } = await api.post("/prompt", { prompt });
    expect(status).toBe(400);
    expect(body.error.type).toBe("prompt_outputs_failed_validation");
    if (type === "dependency_cycle" && !api.has.cycleCheck) return expect(body.node_errors).toEqual({});
    expect(body.node_errors[blamed]).toMatchObject({ errors: [{ type }], dependent_outputs: ["2"] });
  });

  test.each([
    ["no_prompt", {}],
    ["prompt_no_outputs", { prompt: { 1: freshImage()[1] } }],
  ])("%s", async (type, submission) => {
    expect(await (await start()).post("/prompt", submission)).toMatchObject({ status: 400, body: { error: { type } } });
  });

  test("a class that is not installed", async () => {
    const api = await start();
    const { body } = await api.post("/prompt", { prompt: { ...freshImage(), 9: node("NoSuchClass", {}) } });
    expect(body.error.type).toBe(api.has.missingNodeType ? "missing_node_type" : "invalid_prompt");
  });

  test("an id that is no UUID", async () => {
    const api = await start();
    const prompt_id = `x${crypto.randomUUID()}`;
    const { body } = await api.post("/prompt", { prompt: freshImage(), prompt_id });
    expect(body).toMatchObject(api.has.uuidPromptIds ? { error: { type: "invalid_prompt_id" } } : { prompt_id });
  });

  test("one bad output of two is dropped, and the job still succeeds", async () => {
    const api = await start();
    const prompt = { ...freshImage(), 3: freshImage({ width: 0 })[1], 4: node("PreviewImage", { images: ["3", 0] }) };
    const { status, body } = await api.post("/prompt", { prompt });
    expect([status, Object.keys(body.node_errors)]).toEqual([200, ["3"]]);
    const entry = await api.finished(body.prompt_id);
    expect([entry.status.completed, Object.keys(entry.outputs)]).toEqual([true, ["2"]]);
  });
});
