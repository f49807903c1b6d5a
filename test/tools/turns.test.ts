// A call that waits for an earlier one neither waits for ever nor acts after it was taken back.
import { expect, test } from "bun:test";
import { takeTurn } from "../../src/tools/turns.ts";

const never = new AbortController().signal;
const lineOf = (...accesses) => {
  const client = crypto.randomUUID();
  return accesses.map((access) => takeTurn(client, Promise.resolve(access)));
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
