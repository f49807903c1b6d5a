// What comfy-api-proxy cannot show: many workers, files on another host, lost replies. test/contract has the rest.
import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { easel, mockComfy } from "../support/easel.ts";
import { later, scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { flatImage, wire } from "../support/wire.ts";

const KEY = "deployment-key-7b2e9d";

function serve(fetch) {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  later(() => server.stop(true));
  return server.url.origin;
}

/** Its jobs run until `finish` is called. As on a real deployment, files are at signed addresses elsewhere. */
function deployment({ workers = 1, answerPost } = {}) {
  const jobs = new Map();
  const keys = new Set();
  const seen = { authorizations: new Set(), byStore: [], isFinishing: false };
  const store = serve((request) => {
    seen.byStore.push(request.headers.get("authorization") ?? request.headers.get("x-api-key"));
    return new Response(new URL(request.url).pathname);
  });
  const failure = (status, code) => Response.json({ error: { code, message: code } }, { status });
  const having = (status) => [...jobs.values()].filter((job) => job.status === status);
  function advance() {
    for (const job of having("queued").slice(0, seen.isFinishing ? undefined : workers - having("running").length))
      job.status = "running";
    for (const job of seen.isFinishing ? having("running") : []) {
      job.status = "succeeded";
      job.outputs = ["a", "b"].map((end) => ({ node_id: "2", name: "same.png", id: `${job.id}${end}` }));
    }
  }
  function post(key) {
    if (keys.has(key)) return failure(422, "idempotency_key_reuse");
    keys.add(key);
    const job = { id: crypto.randomUUID(), status: "queued", outputs: [], error: null };
    jobs.set(job.id, job);
    return Response.json(job, { status: 201 });
  }
  const origin = serve((request) => {
    seen.authorizations.add(request.headers.get("authorization"));
    const [kind, id, action] = new URL(request.url).pathname.replace("/api/v2/", "").split("/");
    advance();
    if (kind === "assets") return Response.redirect(`${store}/${id}`);
    const accept = () => post(request.headers.get("idempotency-key"));
    if (kind === "jobs" && !id) return answerPost ? answerPost(accept) : accept();
    const job = jobs.get(id);
    if (job && action === "cancel") job.status = "canceled";
    return job ? Response.json(job) : failure(404, "not_found");
  });
  return { url: `${origin}/api/v2`, jobs, having, seen, finish: () => Object.assign(seen, { isFinishing: true }) };
}

async function userOf({ url }, more = {}) {
  const catalogue = join(scratch(), "object_info.json");
  writeFileSync(catalogue, (await wire((await mockComfy()).url).get("/object_info")).bytes);
  const user = await easel(url, { COMFY_API_KEY: KEY, COMFYUI_CATALOGUE: catalogue, ...more });
  writeFileSync(join(user.workspace, "w.json"), JSON.stringify(flatImage()));
  const run = (args) => user.call("workflow_run", { workflow_ref: "w.json", max_images: 0, ...args });
  return { ...user, catalogue, run };
}

test("files come from another host, which gets no key, and two of one name both arrive", async () => {
  const server = deployment();
  server.finish();
  const { run, catalogue } = await userOf(server);
  const { text, data } = await run();
  expect(data.image_refs.map(({ path }) => readFileSync(path, "utf8"))).toEqual(
    ["a", "b"].map((end) => `/${data.prompt_id}${end}`),
  );
  expect([[...server.seen.authorizations], server.seen.byStore]).toEqual([[`Bearer ${KEY}`], [null, null]]);
  expect(text).toContain(`checked against ${catalogue}`);
});

test("a batch keeps every worker busy, with a few jobs waiting", async () => {
  const server = deployment({ workers: 10 });
  const { run, call } = await userOf(server);
  const rows = Array.from({ length: 20 }, (_, color) => ({ "1.color": color }));
  const [prompt_id] = /batch-\w+/.exec((await run({ rows, timeout: 0 })).text);
  await until(() => server.having("running").length === 10 && server.having("queued").length >= 4);
  expect(server.jobs.size).toBe(14);
  server.finish();
  expect((await call("wait_for_workflow", { prompt_id, max_images: 0, timeout: 50 })).isError).toBeFalsy();
  expect(server.having("succeeded")).toHaveLength(20);
});

test("a sweep is cancelled, and nothing else", async () => {
  const server = deployment();
  const { run, call } = await userOf(server);
  const [prompt_id] = /sweep-\w+/.exec((await run({ sweep: { "1.color": [1, 2] }, timeout: 0 })).text);
  await until(() => server.jobs.size === 2);
  await run({ timeout: 0 });
  await until(async () => (await call("status")).data.pending.length === 2);
  await call("interrupt_workflow", { prompt_id });
  expect([...server.jobs.values()].map(({ status }) => status === "canceled")).toEqual([true, true, false]);
});

test.each([
  ["before the job arrived, it is sent again", false, "succeeded"],
  ["after the job arrived, it is not run twice", true, "unreachable"],
])("when a gateway fails %s", async (_when, hasArrived, outcome) => {
  let posts = 0;
  const answerPost = (accept) => {
    if (++posts > 1) return accept();
    if (hasArrived) accept();
    return new Response(null, { status: 502 });
  };
  const server = deployment({ answerPost });
  server.finish();
  const { data } = await (await userOf(server)).run();
  expect([data.status ?? data.code, server.jobs.size]).toEqual([outcome, 1]);
});

test("with no catalogue, nothing is sent and the setting is named", async () => {
  const server = deployment();
  const { text } = await (await userOf(server, { COMFYUI_CATALOGUE: "" })).run();
  expect([text.includes("Set COMFYUI_CATALOGUE"), server.jobs.size]).toEqual([true, 0]);
});

test("ComfyUI itself is not taken for API v2", async () => {
  const { call } = await easel(`${(await mockComfy()).url}/api/v2`);
  expect((await call("status")).text).toContain("does not speak API v2");
});
