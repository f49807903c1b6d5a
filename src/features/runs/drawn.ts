// An editor can draw or step a seed as it queues. The reply and the ledger must have the one that ran.
import type { Drawn } from "../../services/opened.ts";
import type { PlannedJob } from "./plan.ts";

/** Puts the values into the job. False if it had them already. */
export function takeDrawn(job: PlannedJob, drawn: Drawn[] = []): boolean {
  const news = drawn.filter(({ node, input, value }) => job.prompt[node]?.inputs[input] !== value);
  for (const { node, input, value } of news) {
    const { inputs = {} } = job.prompt[node] ?? {};
    // A seed that several nodes share is listed once, under the name of one of them.
    const listed = job.seeds.filter((seed) => seed.value === inputs[input]);
    const seed = listed.find(({ target }) => target === `${node}.${input}`) ?? listed[0];
    if (seed && typeof value === "number") seed.value = value;
    inputs[input] = value;
  }
  return news.length > 0;
}
