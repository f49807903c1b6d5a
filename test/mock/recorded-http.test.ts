// Sends the recorded requests to the mock, in order, and expects the real server's answers.

import { expect, test } from "bun:test";
import { parseJson, stringifyJson } from "../../src/base/json.ts";
import { solid } from "../../src/mock/media/picture.ts";
import { encodePng } from "../../src/mock/media/png.ts";
import { describeShared } from "../support/needs.ts";
import { until } from "../support/until.ts";
import { wire } from "../support/wire.ts";
import { comparable, recordedServer, recording } from "./recorded.ts";

const TOPICS = ["basics", "discovery", "userdata", "upload", "view", "internal", "prompt", "queue-history-jobs"];

/** What the mock leaves out, by the name of the recorded request. */
const NOT_PLAYED = {
  "node packs' own routes, files and Python":
    /^pack (route|script$|example)|^node docs$|validator raises|^NaN in the|^one global/,
  "a real install's templates and model files": /^(template|metadata)$/,
  "re-encoding and masks": /^preview |^channel |^mask/,
  "a 100 MB upload, which is slow to send": /^over the size cap/,
};
/** Answers that depend on the machine or on Python's own words, so that only their status is compared. */
const STATUS_ONLY =
  /^(logs|folder paths|files input|system stats|extensions|experiment|embeddings|class Example|template|node replacements|global subgraphs)|(link-only input|unknown key).*history|execution_duration/;
/** Lists in the order of a directory or a heap. */
const UNORDERED = /^(list|v2 root|one running)/;

const COLOURS = { "red PNG": 0xff0000, "blue PNG": 0x0000ff, "green PNG": 0x00ff00 };

function unordered(value) {
  if (Array.isArray(value)) return value.map((item) => JSON.stringify(item)).sort();
  return value?.queue_pending ? { ...value, queue_pending: unordered(value.queue_pending) } : value;
}

function bodyOf(body) {
  if (!body?.$multipart) return body?.$raw ?? (body && stringifyJson(body));
  const form = new FormData();
  for (const [name, field] of Object.entries(body.$multipart)) {
    const content = field.content in COLOURS ? encodePng([solid(8, 8, COLOURS[field.content])]) : field.content;
    form.set(name, field.filename ? new File([content], field.filename) : field);
  }
  return form;
}

describeShared("the mock, against recorded HTTP traffic", () => {
  test("answers as the real server did", async () => {
    const mock = await recordedServer();
    mock.faults.stepMs = 20;
    const liveNames = new Map([["127.0.0.1:8192", new URL(mock.url).host]]);
    const live = (text) => [...liveNames].reduce((result, [from, to]) => result.replaceAll(from, to), text);
    const settled = ({ running, pending }) =>
      running ? running.graph[running.node]?.class_type === "ExampleSlow" && !running.interrupted : !pending.length;
    const [got, wanted] = [{}, {}];

    for (const topic of TOPICS) {
      for (const entry of recording(`http/${topic}.json`)) {
        if (Object.values(NOT_PLAYED).some((names) => names.test(entry.name))) continue;
        const { name, request, response } = parseJson(live(stringifyJson(entry)));
        if (request.headers?.["If-None-Match"]) {
          request.headers["If-None-Match"] = (await fetch(mock.url + request.path)).headers.get("etag");
        }
        const reply = await wire(mock.url, request.headers).send(request.method, request.path, bodyOf(request.body));
        if (reply.body?.prompt_id) liveNames.set(entry.response.body.prompt_id, reply.body.prompt_id);
        await until(() => settled(mock.queue));

        const recorded = response.body?.$raw ? parseJson(response.body.$raw) : response.body;
        const whole = !STATUS_ONLY.test(name) && !recorded?.$binary && !recorded?.$truncated;
        const shape = (body) => whole && (UNORDERED.test(name) ? unordered(comparable(body)) : comparable(body));
        got[`${topic}: ${name}`] = [reply.status, shape(reply.body)];
        wanted[`${topic}: ${name}`] = [response.status, shape(recorded)];
      }
    }
    expect(Object.keys(got).length).toBeGreaterThan(250);
    expect(got).toEqual(wanted);
  });
});
