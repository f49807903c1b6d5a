// How long a job will take, going by the runs like it in the ledger.
import type { Services } from "../../services/context.ts";
import { Ledger } from "../../services/store/ledger.ts";
import type { Prompt } from "../../workflow/prompt.ts";

/** Of the newest `searched` runs, `compared` are read, and the median of the first `used` that fit is taken. */
const RUNS = { searched: 2000, compared: 40, used: 5 };
/** Inputs that a job's time grows in step with. */
const AMOUNT = /^(steps|width|height|megapixels|batch_size|length|frames|num_frames|seconds|duration)$/;
const MAIN_MODEL = /^(ckpt_name|unet_name|model_name|model)$/;

export interface Estimate {
  seconds: number;
  /** No past run had these steps and this size, so its time was scaled. */
  isScaled: boolean;
}

/** Jobs of one `kind` have the same nodes and main model. Prompts and seeds make no difference to the time. */
function workOf(prompt: Prompt): { kind: string; amount: number } {
  const kind: string[] = [];
  const amounts = new Map<string, number>();
  for (const { class_type, inputs } of Object.values(prompt)) {
    kind.push(class_type);
    for (const [name, value] of Object.entries(inputs)) {
      if (typeof value === "string" && MAIN_MODEL.test(name)) kind.push(value);
      if (typeof value === "number" && AMOUNT.test(name)) amounts.set(name, Math.max(value, amounts.get(name) ?? 0));
    }
  }
  return { kind: kind.sort().join("\n"), amount: amounts.values().reduce((all, each) => all * (each || 1), 1) };
}

/** For one job on this server. Undefined if nothing like it has run there. `before` is a run's number. */
export function estimateRun(
  { prompt, ref, before = Number.MAX_SAFE_INTEGER }: { prompt: Prompt; ref?: string; before?: number },
  services: Services,
): Estimate | undefined {
  const ledger = new Ledger(services);
  // A run that gave an earlier run's files did no work.
  const past = ledger.database.all<{ id: string; seconds: number }>(
    `SELECT id, outcome ->> 'seconds' seconds
     FROM (SELECT number, id, server, ref, state, outcome FROM runs WHERE number < ? ORDER BY number DESC LIMIT ?)
     WHERE server = ? AND state = 'succeeded' AND seconds IS NOT NULL
       AND NOT EXISTS (SELECT 1 FROM files WHERE run = number AND is_cached AND position = 0)
     ORDER BY ref IS ? DESC, number DESC LIMIT ?`,
    ...[before, RUNS.searched, services.comfy.server.key, ref ?? null, RUNS.compared],
  );
  const wanted = workOf(prompt);
  const same: number[] = [];
  const scaled: number[] = [];
  for (const { id, seconds } of past) {
    const { kind, amount } = workOf(ledger.promptOf(id) ?? {});
    if (kind === wanted.kind) (amount === wanted.amount ? same : scaled).push((seconds * wanted.amount) / amount);
    if (same.length === RUNS.used) break;
  }
  const times = (same.length > 0 ? same : scaled).slice(0, RUNS.used).sort((a, b) => a - b);
  // Of two middle values the lower, since a first run also loads its models.
  const seconds = times[(times.length - 1) >> 1];
  return seconds === undefined ? undefined : { seconds, isScaled: same.length === 0 };
}
