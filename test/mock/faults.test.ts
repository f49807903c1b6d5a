import { expect, test } from "bun:test";
import { mockComfy } from "../support/easel.ts";
import { until } from "../support/until.ts";
import { flatImage, textToImage, wire } from "../support/wire.ts";

async function start(faults) {
  const mock = await mockComfy({ faults });
  return { mock, api: wire(mock.url) };
}

test("a held job keeps others waiting, which then run in order of number", async () => {
  const { mock, api } = await start({ hold: true });
  const send = async (color, more) =>
    (await api.post("/prompt", { prompt: flatImage({ color }), ...more })).body.prompt_id;
  const first = await send(1);
  await until(() => mock.queue.running);
  const [last, cancelled, front] = [await send(2), await send(3), await send(4, { front: true })];
  expect((await api.post(`/api/jobs/${cancelled}/cancel`)).body).toEqual({ cancelled: true });
  mock.faults.hold = false;
  await mock.queue.idle();
  expect([...mock.queue.history.keys()]).toEqual([first, front, last]);
});

test("a lost reply still queues the job, and a 502 does not", async () => {
  const http = [
    { path: "/prompt", times: 1, reply: 502 },
    { path: "/prompt", times: 1, reply: "drop", processed: true },
  ];
  const { mock, api } = await start({ http });
  const send = () => api.post("/api/prompt", { prompt: flatImage() });
  expect([(await send()).status, mock.submitted.length]).toEqual([502, 0]);
  expect([await send().catch(() => "lost"), mock.submitted.length]).toEqual(["lost", 1]);
  expect((await send()).status).toBe(200);
});

test("a hanging route never answers", async () => {
  const { mock } = await start({ http: [{ path: /queue/, reply: "hang" }] });
  await expect(fetch(`${mock.url}/queue`, { signal: AbortSignal.timeout(50) })).rejects.toThrow("timed out");
});

test("a socket can be silent, dropped or refused", async () => {
  const { mock, api } = await start({ socket: "silent" });
  const { socket, frames } = await api.listen("a");
  await api.run(flatImage(), { client_id: "a" });
  mock.sockets.dropAll();
  await until(() => socket.readyState === WebSocket.CLOSED);
  expect(frames).toEqual([]);
  mock.faults.socket = "refused";
  expect(await api.listen("a").catch(() => "refused")).toBe("refused");
});

test("when either of two sockets with one id closes, the other goes silent", async () => {
  const { mock, api } = await start();
  const older = await api.listen("a");
  await api.listen("a");
  older.socket.close();
  await until(() => mock.sockets.clients.size === 0);
  expect(mock.sockets.clients.has("a")).toBe(false);
});

test("a failing node is reported with its class and the given words", async () => {
  const { api } = await start({ failNode: { node: "KSampler", type: "torch.OutOfMemoryError", message: "No room" } });
  const { status, outputs } = await api.run(textToImage());
  expect(outputs).toEqual({});
  expect(status.messages.at(-1)[1]).toMatchObject({
    node_id: "3",
    exception_type: "torch.OutOfMemoryError",
    exception_message: "No room\n",
  });
});

test("a restart forgets queue and history, keeps outputs, and revives a dead worker", async () => {
  const { mock, api } = await start();
  await api.run(flatImage());
  await api.post("/prompt", { prompt: flatImage({ undeclared: ["99", 0] }) });
  await mock.queue.idle();
  expect((await api.get("/prompt")).body.exec_info.queue_remaining).toBe(1);
  mock.restart();
  expect([(await api.get("/history")).body, (await api.get("/queue")).body.queue_running]).toEqual([{}, []]);
  await api.run(flatImage());
  expect(mock.files.output.list()).toEqual(["ComfyUI_00001_.png", "ComfyUI_00002_.png"]);
});
