// A price formula is a stranger's JSONata. That library's own time limit cannot stop a regular expression, so it
// runs in a context that the engine itself interrupts.
import { type Context, createContext, runInContext } from "node:vm";
import { readAsset } from "../../base/runtime/assets.ts";

/** Gives undefined for a formula that fails or runs out of time. */
export type Evaluate = (formula: string, facts: object) => unknown;

/** For all the formulas of one call together. Real ones take about a millisecond each. */
const BUDGET_MS = 2_000;

const EVALUATE = `result = undefined;
  (compiled[formula] ??= jsonata(formula)).evaluate(JSON.parse(facts)).then((value) => { result = JSON.stringify(value) }, () => {})`;

/** Loading the library takes longer than any real formula, so calls share a context until one is interrupted in it. */
let shared: Promise<Context> | undefined;

async function newContext(): Promise<Context> {
  const context = createContext({}, { microtaskMode: "afterEvaluate" });
  runInContext(`${new TextDecoder().decode(await readAsset("jsonata"))}\nvar compiled = Object.create(null)`, context);
  return context;
}

export async function formulaEvaluator(): Promise<Evaluate> {
  shared ??= newContext();
  const context = await shared;
  const deadline = Date.now() + BUDGET_MS;
  return (formula, facts) => {
    try {
      Object.assign(context, { formula, facts: JSON.stringify(facts) });
      // A time-out that is not positive throws, like one that has run out.
      runInContext(EVALUATE, context, { timeout: deadline - Date.now() });
      return context.result && JSON.parse(context.result);
    } catch {
      shared = undefined;
      return undefined;
    }
  };
}
