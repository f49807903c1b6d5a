// Every row that is still to run gets the checks of an ordinary run, and a price, before the first is queued.
import { setImmediate as letOthersRun } from "node:timers/promises";
import { within } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { collectingEvery } from "../../base/runtime/memory.ts";
import { lines, listSome, quote } from "../../base/text.ts";
import type { Context } from "../../services/context.ts";
import type { RowList } from "../../services/store/batches.ts";
import type { Problem } from "../../workflow/problem.ts";
import { addCosts, type Cost, costOf } from "../cost/index.ts";
import { listProblems, problemsOf } from "../runs/check.ts";
import { estimateRun } from "../runs/estimate.ts";
import { msUntil } from "../runs/follow.ts";
import { modelsOf } from "../runs/sweep/order.ts";
import { planRow, type Recipe } from "./row.ts";

/** Enough to show what is wrong. A bad row is slow to check, as the server is asked again before it is refused. */
const MOST_BAD_ROWS = 20;
const MOST_NOTES = 20;
const ROWS_A_COLLECTION = 600;

/** How far the check has got. A worker can take it up from here. */
export interface Checked {
  position: number;
  /** Rows that were checked, which leaves out those that are done. */
  count: number;
  isComplete: boolean;
  cost: Cost;
  /** One hash of all that paid rows would upload. */
  uploads?: string;
  secondsEach?: number;
  /** Each message begins with the rows that it is about. */
  problems: Problem[];
  notes: string[];
}

export async function checkRows(
  list: RowList,
  recipe: Recipe,
  { from, deadline = Infinity, mostFree = Infinity }: { from?: Checked; deadline?: number; mostFree?: number },
  context: Context,
): Promise<Checked> {
  const blank = {
    position: 0,
    count: 0,
    isComplete: false,
    cost: await costOf([], new Map()),
    problems: [],
    notes: [],
  };
  const checked: Checked = { ...(from ?? blank) };
  const found = new Map<string, { problem: Problem; places: string[] }>();
  const { total } = list.counts();
  const tidy = collectingEvery(ROWS_A_COLLECTION);
  let badRows = 0;

  function result(isComplete: boolean): Checked {
    const problems = Array.from(found.values(), ({ problem, places }) => {
      const isColumn = problem.code === "unknown_override" && Object.values(recipe.keys).includes(problem.key ?? "");
      const about = isColumn ? `Column ${quote(problem.key)}` : listSome([...new Set(places)], 3);
      const rule = isColumn ? " A column is an override key, name, or a {{column}} used in an override." : "";
      return { ...problem, message: `${about}: ${problem.message}${rule}` };
    });
    return { ...checked, isComplete, problems };
  }

  for (const page of list.pages(checked.position)) {
    for (const row of page.filter(({ state }) => state !== "done")) {
      context.signal.throwIfAborted();
      if (badRows >= MOST_BAD_ROWS || msUntil(deadline) <= 0) return result(false);
      if (checked.count >= mostFree && checked.cost.runtime === "local") return result(false);
      // One row alone can outlast the call, as when the hidden editor has to start.
      const plan = await within(msUntil(deadline), planRow(row, recipe, context));
      if (!plan) return result(false);
      const [job] = plan.jobs;
      const problems = problemsOf(plan, context);
      for (const problem of problems)
        found.set(problem.message, {
          problem,
          places: [...(found.get(problem.message)?.places ?? []), row.cells.where],
        });
      if (problems.length > 0) badRows++;
      if (checked.count === 0)
        checked.secondsEach = estimateRun({ prompt: job.prompt, ref: recipe.opened.ref }, context)?.seconds;
      checked.notes = [...new Set([...checked.notes, ...job.notes.map(({ message }) => message)])].slice(0, MOST_NOTES);
      const models = modelsOf(job);
      const cost = await costOf([job.prompt], plan.catalogue);
      const uploads = cost.runtime === "local" ? undefined : await plan.inputs.hashes();
      if (models || uploads) list.setChecked(row, models, uploads);
      if (uploads) checked.uploads = sha256(`${checked.uploads} ${uploads}`);
      checked.cost = addCosts(checked.cost, cost);
      checked.position = row.position;
      checked.count++;
      tidy();
    }
    context.progress({ message: `checking row ${checked.position} of ${total}` });
    await letOthersRun();
  }
  return result(true);
}

export function refuseBadRows({ problems, isComplete }: Checked): void {
  if (problems.length === 0) return;
  const code = problems.some(({ node }) => node === undefined) ? "invalid_argument" : "invalid_workflow";
  const rest = !isComplete && "Later rows were not checked.";
  throw new Refusal(code, lines("Nothing was queued.", listProblems(problems, 6), rest));
}
