import { snapshots } from "../support/replies.ts";
import { failing, SEED, setup } from "./setup.ts";

const TABLE = "My cards;\nName;Prompt\nfox;a fox\nowl;an owl\n";

async function run(more, options, table = TABLE) {
  const product = await setup(options);
  product.put("cards.csv", table);
  return product.run(SEED, { each: "cards.csv", output_dir: "cards", ...more });
}

snapshots({
  done: () => run(),
  "rows fail": () => run({}, failing()),
  "not awaited": () => run({ await: false }, { mock: { faults: { hold: true } } }),
  "a dry run": () => run({ dry_run: true }),
  "a column that means nothing": () => run({}, {}, "prompt,stpes\na,1\nb,2"),
  "a wait: unknown": async () => (await setup()).call("wait_for_workflow", { prompt_id: "batch-0123456789ab" }),
});
