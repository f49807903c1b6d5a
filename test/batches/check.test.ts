// The check of a batch's rows, before any is queued.
import { expect, test } from "bun:test";
import { checkRows } from "../../src/features/batches/check.ts";
import { listRows } from "../../src/features/batches/list.ts";
import { subjectOf } from "../../src/features/batches/subject.ts";
import { deadlineIn } from "../../src/features/runs/follow.ts";
import { RowList } from "../../src/services/store/batches.ts";
import { colours, FLAT, setupBatch } from "./setup.ts";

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
