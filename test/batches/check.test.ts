// The check of a batch's rows, and what is kept of a row that the server refuses.
import { expect, test } from "bun:test";
import { checkRows } from "../../src/features/batches/check.ts";
import { listRows } from "../../src/features/batches/list.ts";
import { subjectOf } from "../../src/features/batches/subject.ts";
import { deadlineIn } from "../../src/features/runs/follow.ts";
import { RowList } from "../../src/services/store/batches.ts";
import { node } from "../runs/setup.ts";
import { colours, FLAT, INVERT, setupBatch } from "./setup.ts";

test("a first row that outlasts the call is left for the worker, which checks it with the rest", async () => {
  const { context, put } = await setupBatch();
  const subject = await subjectOf({ workflow_ref: put("flat.json", FLAT), overrides: {}, rows: colours(2) }, context);
  const list = RowList.create(context.state.database);
  await listRows(subject, list, context);
  const recipe = { opened: subject.opened, overrides: {}, keys: subject.columns.keys, salt: "", startedAt: 0 };
  const silent = new Proxy({}, { get: () => () => new Promise(() => {}) });
  const comfy = Object.create(context.comfy, { catalogue: { value: silent } });
  const from = await checkRows(list, recipe, { deadline: deadlineIn(0.2) }, { ...context, comfy });
  expect(from).toMatchObject({ count: 0, isComplete: false });
  expect(await checkRows(list, recipe, { from }, context)).toMatchObject({ count: 2, isComplete: true });
});

test("a refusal that repeats a secret is stored without it", async () => {
  const secret = "Zq81-vk27-Lm05";
  const body = { error: { message: `${secret} has expired` } };
  const { batch, mock, context } = await setupBatch({
    mock: { faults: { http: [{ path: "/prompt", reply: 400, body }] } },
  });
  mock.nodes.add("Signed", {
    input: { required: { password: ["STRING"] } },
    output_node: true,
    python_module: "nodes",
  });
  await batch({ ...FLAT, 3: node("Signed", { password: secret }) }, { rows: colours(1) });
  const { error, cause } = context.state.database.get("SELECT error, cause FROM batch_rows");
  expect([error, cause.includes("vk")]).toEqual([expect.stringContaining("[secret] has expired"), false]);
});

test("run:last in rows is the run before the batch for each of them, and in a table it is refused", async () => {
  const { batch, runGraph, sent, put, mock } = await setupBatch();
  await runGraph(FLAT);
  const rows = ["a", "b", "c"].map((name) => ({ name, image: "run:last" }));
  expect((await batch(INVERT, { rows })).data).toMatchObject({ status: "succeeded", done: 3 });
  const [, ...loaded] = sent(1).map(({ image }) => image);
  expect(loaded).toEqual(Array(3).fill(expect.stringMatching(/./)));
  expect(new Set(loaded).size).toBe(1);
  const { text } = await batch(INVERT, { each: put("rows.csv", "name,image\na,run:last\n") });
  expect([text, mock.submitted.length]).toEqual([expect.stringContaining("run:last would change"), 4]);
});
