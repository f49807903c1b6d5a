// Checking and uploading can outlast a call. The caller still gets an id, which tells the rest.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { easel } from "../support/easel.ts";
import { describeSlow } from "../support/needs.ts";
import { later } from "../support/scratch.ts";
import { IMAGE_TO_IMAGE, setup, solid } from "./setup.ts";

/** The product behind a proxy that holds requests to `path` until `release`. */
async function behindSlowLink(path) {
  const product = await setup();
  const { promise: released, resolve: release } = Promise.withResolvers();
  const proxy = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const { pathname, search } = new URL(request.url);
      const body = request.body && (await request.bytes());
      if (pathname === "/ws") return new Response(null, { status: 404 });
      if (path.test(pathname)) await released;
      const headers = { "content-type": request.headers.get("content-type") ?? "", "accept-encoding": "identity" };
      return fetch(product.mock.url + pathname + search, { method: request.method, headers, body });
    },
  });
  later(() => proxy.stop(true));
  product.put("in.png", solid([1, 2, 3]));
  const { call } = await easel(undefined, { ...product.env, COMFYUI_SERVER_URL: proxy.url.origin });
  const start = async (more) => {
    const args = { workflow_ref: IMAGE_TO_IMAGE, overrides: { image: "in.png", steps: 1 }, timeout: 1, ...more };
    const { data } = await call("workflow_run", args);
    expect(data.status).toBe("preparing");
    return { prompt_id: data.prompt_id };
  };
  return { mock: product.mock, call, start, release };
}

describeSlow("a start that outlasts the call", () => {
  test("a slow upload gives ids: a run and a sweep then finish, and a cancelled one is never queued", async () => {
    const { mock, call, start, release } = await behindSlowLink(/upload/);
    const [run, sweep, cancelled] = await Promise.all([start(), start({ sweep: { cfg: [1, 2] } }), start()]);
    expect((await call("wait_for_workflow", { ...run, timeout: 0 })).data.status).toBe("preparing");
    await call("interrupt_workflow", cancelled);
    const waits = Promise.all([run, sweep, cancelled].map((id) => call("wait_for_workflow", id)));
    release();
    const [done, swept, stopped] = await waits;
    const [{ path, filename }] = done.data.image_refs;
    expect(readFileSync(path)).toEqual(mock.files.output.read(filename));
    expect([swept.data.status, swept.data.runs.length, stopped.isError]).toEqual(["succeeded", 2, true]);
    expect(mock.submitted).toHaveLength(3);
  });

  test("a dry run, which has no id, says to repeat it", async () => {
    const { call, release } = await behindSlowLink(/object_info/);
    const args = { workflow_ref: IMAGE_TO_IMAGE, overrides: { image: "in.png" }, dry_run: true };
    expect((await call("workflow_run", { ...args, timeout: 1 })).data.code).toBe("timeout");
    release();
    expect((await call("workflow_run", args)).data.status).toBe("dry_run");
  });

  test("a bare name on a silent server gives an id, and a wait gives the refusal", async () => {
    const { mock, call, start, release } = await behindSlowLink(/./);
    const id = await start({ workflow_ref: "text-to-image", overrides: { stpes: 1 } });
    release();
    expect((await call("wait_for_workflow", id)).data).toEqual({
      code: "invalid_argument",
      error: expect.stringContaining("stpes"),
    });
    expect(mock.submitted).toEqual([]);
  });
});
