// What the server gives the page, and whom it refuses. No browser is needed.
import { expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { PAGE, stampOfSources } from "../../scripts/gallery.ts";
import { LIMITS } from "../../src/base/limits.ts";
import { rangeResponse } from "../../src/gallery/ranges.ts";
import { APPS } from "../support/chat.ts";
import { connect, scratchEnv } from "../support/easel.ts";
import { describeIf } from "../support/needs.ts";
import { until } from "../support/until.ts";
import { idOf, node, SMALL, small, stage, startGallery } from "./support.ts";

const MAIN = join(import.meta.dir, "../../src/main.ts");
const at = (url, path) => url.replace("/?", `${path}?`);
const post = (url, name, args, headers) =>
  fetch(at(url, "/call"), {
    method: "POST",
    headers,
    body: JSON.stringify({ name: `comfyui_${name}`, arguments: args }),
  });

test("the built page is up to date, and under 300 kB", async () => {
  const page = readFileSync(PAGE);
  expect(page.toString()).toContain(await stampOfSources());
  expect(page.length).toBeLessThan(300_000);
});

test("a client without Apps sees nothing of the page", async () => {
  const { mock, env, client: withApps } = await stage();
  const { client, call } = await connect(env);
  const [plain, shown] = [(await client.listTools()).tools, (await withApps.listTools()).tools];
  expect(JSON.stringify(plain)).not.toMatch(/_meta|comfyui_gallery/);
  expect(shown.slice(plain.length)).toMatchObject([
    { name: "comfyui_gallery", _meta: { ui: { visibility: ["app"] } } },
  ]);
  expect((await call("gallery", { action: "search", with: { query: "" } })).text).toContain("There is no tool");
  expect(await call("workflow_run", SMALL)).not.toHaveProperty("_meta");
  expect(mock.submitted[0].extra_data).not.toHaveProperty("preview_method");
});

test("switching show_output off takes the page with it", async () => {
  const { client } = await connect(scratchEnv(undefined, { COMFYUI_TOOLS: "-show_output" }), { capabilities: APPS });
  expect(JSON.stringify(await client.listTools())).not.toMatch(/ui:\/\/|comfyui_gallery/);
});

test("a reply links to the gallery only while it runs", async () => {
  const { env } = await stage();
  const { call } = await connect(env);
  const { url, stop } = await startGallery(env);
  const { text } = await call("workflow_run", SMALL);
  expect(text).toEndWith(`${url}#id=${/prompt_id (\S+)/.exec(text)[1]}`);
  await stop();
  expect((await call("workflow_run", SMALL)).text).not.toContain("token=");
});

test("it refuses a wrong token, host or origin, and tools that the page has no button for", async () => {
  const { mock, env, call } = await stage();
  const id = idOf(await call("workflow_run", SMALL));
  const { url } = await startGallery(env);
  expect(new URL(url).hostname).toBe("127.0.0.1");
  for (const wrong of [`${url}x`, url.replace(/token=.*/, "")]) {
    const answers = [fetch(wrong), fetch(at(wrong, `/media/${id}/0`)), post(wrong, "workflow_run", SMALL)];
    expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([401, 401, 401]);
  }
  for (const headers of [{ host: "rebound.example" }, { origin: "https://other.example" }, { origin: "null" }])
    expect((await post(url, "workflow_run", SMALL, headers)).status).toBe(403);
  const stale = await fetch(`${url}x`);
  expect([stale.headers.get("content-type"), await stale.text()]).toEqual([
    expect.stringMatching(/^text\/plain/),
    expect.stringMatching(/^Open the address/),
  ]);
  expect((await post(url, "save_workflow", {})).status).toBe(400);
  for (const key of [`${id}/9`, `${id}/length`, `${id}/..%2F0`])
    expect((await fetch(at(url, `/media/${key}`))).status).toBe(404);
  expect(mock.submitted).toHaveLength(1);
  expect((await fetch(at(url, `/media/${id}/0`))).headers.get("content-security-policy")).toContain("sandbox");
});

test("a file whose copy was deleted comes from the server", async () => {
  const { mock, env, call } = await stage();
  const id = idOf(await call("workflow_run", SMALL));
  const [{ path, name }] = (await call("gallery", { action: "view", with: { id } })).structuredContent.files;
  rmSync(path);
  const served = await fetch(at((await startGallery(env)).url, `/media/${id}/0`));
  expect(await served.bytes()).toEqual(await (await fetch(`${mock.url}/view?filename=${name}`)).bytes());
});

test("a secret in a prompt reaches the page masked", async () => {
  const secret = "hf_abcdefghijklmnopqrstuvwxyzABCDEFGH";
  const { call } = await stage({ more: { HF_TOKEN: secret } });
  const id = idOf(await call("workflow_run", small({ positive_prompt: `a fox ${secret}` })));
  for (const [action, args] of Object.entries({ view: { id }, fields: { id }, search: { query: "fox" } }))
    expect(JSON.stringify(await call("gallery", { action, with: args }))).toContain("a fox [secret]");
});

test("any range gives the bytes that its header names", () =>
  fc.assert(
    fc.asyncProperty(
      fc.uint8Array({ minLength: 1 }),
      fc.nat(15),
      fc.option(fc.nat(15)),
      async (bytes, from, length) => {
        const range = `bytes=${from}-${length === null ? "" : from + length}`;
        const response = await rangeResponse({ content: new Blob([bytes]), mimeType: "video/mp4" }, range, {});
        const wanted = bytes.slice(from, length === null ? undefined : from + length + 1);
        if (wanted.length === 0) return expect(response.status).toBe(416);
        expect(response.headers.get("content-range")).toBe(`bytes ${from}-${from + wanted.length - 1}/${bytes.length}`);
        expect(await response.bytes()).toEqual(wanted);
      },
    ),
    { seed: 1 },
  ));

describeIf(Bun.which("deno"), "Deno")("from source", () => {
  test.each([
    ["Bun", [process.execPath, MAIN]],
    ["Deno", ["deno", "run", "--allow-all", MAIN]],
  ])("on %s it serves the page, a thumbnail and a range", async (_, program) => {
    const { env, call } = await stage();
    const id = idOf(await call("workflow_run", SMALL));
    const { url } = await startGallery(env, program);
    expect(await (await fetch(url)).text()).toBe(readFileSync(PAGE, "utf8"));
    const { structuredContent } = await (await post(url, "gallery", { action: "search", with: { query: "" } })).json();
    const [{ cover }] = structuredContent.cards;
    const media = at(url, `/media/${id}/0`);
    expect(await new Bun.Image(await (await fetch(`${media}&side=48`)).bytes()).metadata()).toMatchObject({
      width: 48,
    });
    const file = new Uint8Array(readFileSync(cover.path));
    expect(await (await fetch(media)).bytes()).toEqual(file);
    expect(await (await fetch(media, { headers: { range: "bytes=-20" } })).bytes()).toEqual(file.slice(-20));
  });
});

test("what the page is told keeps within the size of a reply", async () => {
  const { mock, put, call } = await stage();
  const text = Array.from({ length: 40 }, (_, index) => `${index}`.padEnd(50_000, "ж"));
  const input = { required: { model: ["STRING"] } };
  mock.nodes.add("Book", { input, output_node: true }, () => ({ ui: { text } }));
  async function viewOf(model) {
    const id = idOf(await call("workflow_run", { workflow_ref: put("book.json", { 1: node("Book", { model }) }) }));
    const result = await call("gallery", { action: "view", with: { id } });
    expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(LIMITS.replyBytes);
    return result;
  }
  expect((await viewOf("small")).structuredContent.texts[0]).toStartWith("0жжж");
  expect(await viewOf("x".repeat(1e6))).toMatchObject({ isError: true, text: expect.stringContaining("in a browser") });
});

test("a job that was queued some other way is followed to its end", async () => {
  const { mock, call } = await stage({ mockOptions: { faults: { hold: true } } });
  await call("workflow_run", { ...SMALL, await: false });
  const [{ prompt }] = mock.submitted;
  const { prompt_id: id } = await (
    await fetch(`${mock.url}/prompt`, { method: "POST", body: JSON.stringify({ prompt }) })
  ).json();
  const view = async () => (await call("gallery", { action: "view", with: { id, wait: true } })).structuredContent;
  expect((await view()).progress.message).toStartWith("queued");
  mock.faults.hold = false;
  await until(async () => !(await view()).progress);
  expect(await view()).toMatchObject({ status: "succeeded", fileCount: 1 });
});
