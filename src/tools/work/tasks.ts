// Starting, following and cancelling a task from a tool, and the words for how it stands.
import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import { lines } from "../../base/text.ts";
import { Proposal, type Proposed } from "../../services/consent/proposal.ts";
import type { Context, Reply } from "../../services/context.ts";
import type { IdKind, TaskKind } from "../../services/work/kind.ts";
import { loadKind } from "../../services/work/perform.ts";
import { findTasks, forgetTask, readTask, type TaskRecord } from "../../services/work/records.ts";
import { followTask, isStalePlan, runTask, stopReusing, stopTask, type Task } from "../../services/work/task.ts";
import { TOOL_PREFIX } from "../tool.ts";

/** The `data` of a task that has no result: one member of the `output` of each tool that starts tasks. */
export const unfinishedTask = z.object({
  id: z.string(),
  state: z.enum(["running", "cancelled", "failed", "planned"]),
  message: z.string().optional(),
  fraction: z.number().optional(),
  error: z.string().optional(),
  code: z.string().optional(),
});

/** The `data` of any task. When it has ended, the other fields are those of the tool that started it. */
export const anyTask = z.looseObject({ id: z.string().startsWith("task-") });

export function defineTask<Input, Facts>(kind: TaskKind<Input, Facts>): TaskKind<Input, Facts> {
  return kind;
}

/** Starts the task or joins it, and replies with its result or, after `timeout` seconds, with its id. */
export async function startWork<Input, Facts>(
  kind: TaskKind<Input, Facts>,
  task: Task<Input>,
  context: Context,
  timeout?: number,
): Promise<Proposed<Reply>> {
  return replyTo(await runTask(kind, task, context, timeout), context);
}

/** `startWork` for what a proposal leads to, which cannot ask for consent again. */
export async function startAgreedWork<Input, Facts>(
  ...args: Parameters<typeof startWork<Input, Facts>>
): Promise<Reply> {
  const reply = await startWork(...args);
  if (reply instanceof Proposal) throw new Error(`The work ${args[0].name} asked for consent a second time`);
  return reply;
}

const callFor = ({ tool, idArgument = "id", id }: TaskRecord): string =>
  `call ${TOOL_PREFIX}${tool} with ${idArgument}: "${id}"`;

const withId = (reply: Reply, id: string): Reply => ({ ...reply, data: { id, ...reply.data } });

export async function replyTo(record: TaskRecord, context: Context): Promise<Proposed<Reply>> {
  const { id, title, progress, ending, reply } = record;
  if (reply) return withId(reply, id);
  switch (ending?.state) {
    case undefined:
      return {
        text: `Still running: ${progress?.message ?? title}. To wait, ${callFor(record)}.`,
        data: { id, state: "running", ...progress },
      };
    case "cancelled":
      return { text: `Cancelled: ${title}. ${record.ifCancelled ?? ""}`.trim(), data: { id, ...ending } };
    case "failed":
      return { text: ending.error, data: { id, ...ending }, isError: true };
    case "done":
      return wordFacts(record, ending.facts, context);
  }
}

async function wordFacts(record: TaskRecord, facts: unknown, context: Context): Promise<Proposed<Reply>> {
  const kind = (await loadKind(context, record.kind as string)) as TaskKind<unknown>;
  if (kind.isPlanning && isStalePlan(record))
    throw new Refusal("conflict", `The plan of ${record.id} is too old to trust. Repeat the first call.`);
  const worded = await kind.word(facts, context);
  if (!(worded instanceof Proposal)) {
    if (!kind.awaitsRepeat?.(facts)) await stopReusing(record, context);
    return withId(worded, record.id);
  }
  return new Proposal(worded.terms, async (by) => {
    // Carrying a plan out changes what it was made from.
    await forgetTask(context.state, record.id);
    return worded.proceed(by);
  });
}

/** For a call that only looks or stops, and so must not lead to a plan being carried out. */
async function report(record: TaskRecord, context: Context): Promise<Reply> {
  const reply = await replyTo(record, context);
  if (!(reply instanceof Proposal)) return reply;
  return {
    text: lines(reply.terms.plan, `Nothing was done yet. To go on, ${callFor(record)}.`),
    data: { id: record.id, state: "planned" },
  };
}

export const tasks: IdKind = {
  find: (given, { state }) => findTasks(state, given),
  serverOf: async (id, { state }) => (await readTask(state, id))?.server,
  wait: async (id, { timeout }, context) => report(await followTask(id, context, timeout), context),
  cancel: async (id, _options, context) => report(await stopTask(id, context), context),
};
