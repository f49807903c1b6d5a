import { snapshots } from "../support/replies.ts";
import { failing, finished, held, SEED, SWEEP, setup } from "./setup.ts";

const run = async (more, options) => (await setup(options)).run({}, { ...SWEEP, ...more });
const follow = (tool, { call, prompt_id }, more) => call(tool, { prompt_id, ...more });

snapshots({
  done: () => run(),
  "every run fails": () => run({}, failing()),
  "not awaited": async () => (await held()).run({}, { ...SWEEP, await: false }),
  "a dry run": () => run({ dry_run: true }),
  "a bad value": async () => (await setup()).run(SEED, { sweep: { cfg: [4, 700] } }),
  "too many runs": () => run({ sweep: { cfg: Array(400).fill(1), seed: Array(400).fill(1) } }),
  "a wait: done": async () => follow("wait_for_workflow", await finished(SWEEP)),
  "a wait: still running": async () => follow("wait_for_workflow", await held(SWEEP), { timeout: 0.3 }),
  "a wait: unknown": async () => follow("wait_for_workflow", await setup(), { prompt_id: "sweep-0123456789ab" }),
  cancelled: async () => follow("interrupt_workflow", await held(SWEEP)),
  "its sheet": async () => follow("show_output", await finished(SWEEP)),
});
