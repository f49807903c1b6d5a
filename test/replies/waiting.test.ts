import { snapshots } from "../support/replies.ts";
import { failing, finished, held, once } from "./setup.ts";

const UNKNOWN = { prompt_id: "00000000-0000-4000-8000-000000000000" };
const wait = ({ call, prompt_id }, more) => call("wait_for_workflow", { prompt_id, ...more });
const stop = ({ call, prompt_id }) => call("interrupt_workflow", { prompt_id });

async function queuedBehind() {
  const product = await held();
  return { ...product, prompt_id: (await product.run({ seed: 8 }, { await: false })).data.prompt_id };
}

snapshots({
  "wait: done": async () => wait(await finished()),
  "wait: failed": async () => wait(await finished({}, failing())),
  "wait: still running": async () => wait(await held(), { timeout: 0.3 }),
  "wait: still queued": async () => wait(await queuedBehind(), { timeout: 0.3 }),
  "wait: done before a restart": async () => {
    const product = await finished();
    product.mock.restart();
    return wait(product);
  },
  "wait: lost in a restart": async () => {
    const product = await held();
    product.mock.restart();
    return wait(product);
  },
  "wait: an unknown id": () => once("wait_for_workflow", UNKNOWN),
  "interrupt: a running job, and a wait for it": async () => {
    const product = await held();
    const stopped = await stop(product);
    await product.mock.queue.idle();
    return [stopped, await wait(product)];
  },
  "interrupt: a queued job": async () => stop(await queuedBehind()),
  "interrupt: all of ours": async () => (await queuedBehind()).call("interrupt_workflow", { clear_queue: true }),
  "interrupt: a job that has ended": async () => stop(await finished()),
  "interrupt: nothing is running": () => once("interrupt_workflow"),
  "interrupt: an unknown id": () => once("interrupt_workflow", UNKNOWN),
});
