// The one tool that only the gallery's page calls. It looks and marks; whatever runs or stops goes through the usual tools.
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { Refusal } from "../../base/errors.ts";
import { redact } from "../../base/secrets.ts";
import { clip, lines } from "../../base/text.ts";
import { startedBy } from "../../features/gallery/calls.ts";
import { historyPage } from "../../features/gallery/cards.ts";
import { changesBetween } from "../../features/gallery/changes.ts";
import type { Actions } from "../../features/gallery/facts.ts";
import { batchOf, sweepOf } from "../../features/gallery/group.ts";
import { resultOf } from "../../features/gallery/result.ts";
import { leaveNote } from "../../features/gallery/running.ts";
import { setStar } from "../../features/history/stars.ts";
import { unsavedFiles } from "../../features/runs/collect.ts";
import { wholeId } from "../../features/runs/find.ts";
import { runStatusOf } from "../../features/runs/status.ts";
import { isSweepId } from "../../features/runs/sweep/record.ts";
import type { Context } from "../../services/context.ts";
import { isBatchId } from "../../services/store/batches.ts";
import type { Run } from "../../services/store/run.ts";
import { defineTool } from "../tool.ts";
import { describeFindings, describeShortfalls } from "../wording/findings.ts";

type Action<Name extends keyof Actions> = [
  input: z.ZodType<Actions[Name][0]>,
  run: (args: Actions[Name][0], context: Context) => Promise<Actions[Name][1]>,
];

const LONGEST_NOTE = 400;
const id = z.string().min(1);

function describeWarning(run: Run): string {
  const [shortfalls, unsaved] = [describeShortfalls(run), unsavedFiles(run).length];
  return lines(
    shortfalls && `It ran, but ${shortfalls}.`,
    runStatusOf(run) === "empty" && "It ran, but gave no file or text.",
    describeFindings(run),
    unsaved && `${unsaved} of its files could not be saved.`,
  );
}

const ACTIONS: { [Name in keyof Actions]: Action<Name> } = {
  find: [
    z.object({ call: z.record(z.string(), z.unknown()) }),
    async ({ call }, { session }) => ({ id: startedBy((args) => isDeepStrictEqual(args, call), session) }),
  ],
  view: [
    z.object({ id, offset: z.int().min(0).optional(), wait: z.boolean().optional() }),
    async ({ id: given, offset = 0, wait = false }, context) => {
      const id = await wholeId(given, context);
      if (isBatchId(id)) return batchOf(id, offset, wait, context);
      return isSweepId(id) ? sweepOf(id, wait, context) : resultOf(id, wait, describeWarning, context);
    },
  ],
  search: [
    z.object({ query: z.string(), cursor: z.string().optional() }),
    ({ query, cursor }, context) => historyPage(query, cursor, context),
  ],
  fields: [
    z.object({ id }),
    async ({ id }, context) => ({
      fields: await (await import("../../features/gallery/fields.ts")).fieldsOf(id, context),
    }),
  ],
  compare: [z.object({ id, other: id }), ({ id, other }, context) => changesBetween([other, id], context)],
  star: [
    z.object({ id, isStarred: z.boolean() }),
    async ({ id, isStarred }, context) => ({ id: await setStar(id, isStarred, context) }),
  ],
  note: [
    z.object({ text: z.string() }),
    async ({ text }, context) =>
      leaveNote(clip(redact(text, context.settings), LONGEST_NOTE), context).then(() => ({})),
  ],
  mask: [
    z.object({ id, png: z.base64() }),
    async ({ id, png }, context) =>
      (await import("../../features/gallery/inpaint.ts")).prepareInpaint(id, png, context),
  ],
};

export default defineTool({
  description: "For the gallery's page.",
  effect: "adds",
  input: { action: z.enum(Object.keys(ACTIONS) as (keyof Actions)[]), with: z.record(z.string(), z.unknown()) },
  async run({ action, with: given }, context) {
    const [input, run] = ACTIONS[action] as Action<keyof Actions>;
    const { data, error } = input.safeParse(given);
    if (error) throw new Refusal("invalid_argument", z.prettifyError(error));
    return { text: "The page has it.", data: await run(data, context) };
  },
});
