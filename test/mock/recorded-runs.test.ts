// Submits each recorded job to the mock, and expects the real server's socket messages, history and job.

import { expect, test } from "bun:test";
import { describeShared } from "../support/needs.ts";
import { until } from "../support/until.ts";
import { wire } from "../support/wire.ts";
import { comparable, recordedServer, recording } from "./recorded.ts";

/** Each recorded job, and the one that ran before it where that matters to the cache. */
const RUNS = {
  "simple-image": undefined,
  "cached-rerun": "simple-image",
  "partial-failure": undefined,
  "runtime-error": undefined,
  "subgraph-ids": undefined,
  "other-client": undefined,
  "no-client-id": undefined,
  "no-client-id-interrupted": undefined,
  "cancel-running": undefined,
  "interrupt-running": undefined,
  "audio-output": undefined,
  "video-output": undefined,
  "text-output": undefined,
  "latent-and-preview-output": undefined,
  "txt2img-preview-legacy": "txt2img-preview-metadata",
  "txt2img-no-preview": "txt2img-preview-legacy",
  "txt2img-cached": "txt2img-no-preview",
  "txt2img-interrupted": "txt2img-no-preview",
  "worker-dies": undefined,
};

/** How many steps pass before an interrupt is a matter of timing, so later steps are left out of both sides. */
function story(frames, interrupted) {
  const isLate = (frame) => interrupted && frame?.type === "progress" && frame.data.value > 1;
  const kept = frames.filter((frame, index) => !isLate(frame) && !isLate(frames[index + 1]));
  // Independent branches run in no fixed order, which shows in the contents of `progress_state`.
  const told = kept.filter(({ type }) => typeof type === "string" && type !== "progress_state");
  const key = ({ type, data }) => `${type} ${data.node}`;
  const messages = comparable(told).sort((a, b) => key(a).localeCompare(key(b)));
  return { order: kept.map(({ type }) => type), messages };
}

describeShared("the mock, against recorded jobs", () => {
  test.each(Object.entries(RUNS))("%s", async (name, before) => {
    const run = recording(`runs/${name}.json`);
    const mock = await recordedServer();
    const api = wire(mock.url);
    mock.files.input.write("corrupt.png", "not a png");
    if (before) await api.run(recording(`runs/${before}.json`).submitBody.prompt);
    const { socket, frames } = await api.listen(run.socket.clientId);
    if (run.socket.supportsPreviewMetadata) {
      socket.send(JSON.stringify({ type: "feature_flags", data: { supports_preview_metadata: true } }));
      await until(() => frames.length === 2);
    }
    const recorded = run.frames.map(({ text, binary }) => text ?? { type: binary.type });
    const interrupted = recorded.some(({ type }) => type === "execution_interrupted");
    mock.faults.hold = interrupted;

    const { body } = await api.post("/prompt", run.submitBody);
    expect(comparable(body)).toEqual(comparable(run.submitResponse.body));
    await until(() => !interrupted || frames.some(({ type }) => type === "progress"));
    if (!interrupted) await mock.queue.idle();
    for (const { request, response } of run.actions ?? []) {
      const live = (text) => text?.replaceAll(run.submitResponse.body.prompt_id, body.prompt_id);
      const reply = await api.send(request.method, live(request.path), live(JSON.stringify(request.body)));
      expect(comparable(reply.body)).toEqual(comparable(response.body));
    }
    await mock.queue.idle();
    mock.sockets.send("end", {});
    await until(() => frames.at(-1).type === "end");

    expect(story(frames.slice(0, -1), interrupted)).toEqual(story(recorded, interrupted));
    expect(comparable((await api.get(`/history/${body.prompt_id}`)).body)).toEqual(comparable(run.history));
    expect(comparable((await api.get(`/api/jobs/${body.prompt_id}`)).body)).toEqual(comparable(run.job));
  });
});
