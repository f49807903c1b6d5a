// A call that waits for an earlier one neither waits for ever nor acts after it was taken back.
import { expect, spyOn, test } from "bun:test";
import { takeTurn } from "../../src/tools/turns.ts";
import { setup } from "../runs/setup.ts";
import { later } from "../support/scratch.ts";

const never = new AbortController().signal;
function turnOf({ access, ...call }) {
  const turn = takeTurn({ ...call, access: Promise.resolve(access) });
  later(turn.end);
  return turn;
}
const lineOf = (...accesses) => {
  const client = crypto.randomUUID();
  return accesses.map((access) => turnOf({ client, access }));
};

test("a change that is cancelled while it waits does not start", async () => {
  const [first, edit] = lineOf("reads", "writes");
  const cancel = new AbortController();
  const started = edit.start(cancel.signal);
  cancel.abort(new Error("taken back"));
  first.end();
  await expect(started).rejects.toThrow("taken back");
});

test("a change gives up behind a call that does not end, and so does the run that follows it", async () => {
  const [, edit, run] = lineOf("reads", "writes", "reads");
  const started = [edit.start(never, 1).finally(edit.end), run.start(never)];
  expect(await Promise.allSettled(started)).toMatchObject(Array(2).fill({ reason: { code: "busy" } }));
});

test("another client's change holds up only a change of the same workflow", async () => {
  turnOf({ client: "a", ref: "w.json", access: "writes" });
  const others = [
    ["other.json", "writes"],
    ["w.json", "reads"],
    ["w.json", "writes"],
  ];
  const started = others.map(([ref, access], client) => turnOf({ client, ref, access }).start(never, 20));
  expect((await Promise.allSettled(started)).map(({ reason }) => reason?.code)).toEqual([undefined, undefined, "busy"]);
});

test("edits of one file by several clients at once all take effect", async () => {
  const { mock, put, another, call } = await setup();
  put("w.json", mock.userData.text("workflows/text-to-image.json"));
  const values = { steps: 3, cfg: 4, denoise: 0.5 };
  const edits = Object.entries(values).map(([key, value]) => ({ op: "set", node: "3", values: { [key]: value } }));
  const clients = await Promise.all(edits.map((_, session) => another({}, { session: `client ${session}` })));
  await Promise.all(
    clients.map(({ call }, at) => call("edit_workflow", { workflow_ref: "w.json", operations: [edits[at]] })),
  );
  await call("workflow_run", { workflow_ref: "w.json", await: false });
  expect(mock.submitted[0].prompt[3].inputs).toMatchObject(values);
});

test("the time spent behind another call counts towards the wait", async () => {
  const { run } = await setup({ mock: { faults: { hold: true } } });
  // The run asks what the earlier call does once it has begun to wait.
  const asked = Promise.withResolvers();
  const edit = takeTurn({
    // biome-ignore lint/suspicious/noThenProperty: it stands for a promise
    access: { then: (give) => asked.resolve(give("writes")) },
  });
  const waiting = run({}, { timeout: 3600 });
  await asked.promise;
  const now = performance.now.bind(performance);
  const clock = spyOn(performance, "now").mockImplementation(() => now() + 3_600_000);
  later(() => clock.mockRestore());
  edit.end();
  expect((await waiting).text).toContain("Call comfyui_wait_for_workflow");
});
