// What a feature returns when it may not go on before the person has agreed. src/tools/invoke.ts does the asking.

/** What could go wrong for the person. risks.ts says which of these a token alone may do. */
export type Risk =
  /** `usd` is the highest price. Undefined if there is no ceiling. */
  | { kind: "spend"; usd: number | undefined }
  | { kind: "install" | "install_flagged" | "download" | "trust_packs" }
  | { kind: "stop_own_jobs" | "stop_others_jobs" | "write_outside" };

export type AgreedBy = "person" | "token";

export interface Terms<Plan = string> {
  /** All of them: a call carries one token, so it can agree to only one proposal. */
  risks: [Risk, ...Risk[]];
  /** What the person reads. A feature gives facts here, and its tool turns them into text with `wordPlan`. */
  plan: Plan;
  /** Exactly what would be done. A token is good for this alone, so leave out what drifts, such as free disk. */
  subject: unknown;
}

export class Proposal<T, Plan = string> {
  constructor(
    readonly terms: Terms<Plan>,
    readonly proceed: (by: AgreedBy) => Promise<T>,
  ) {}
}

/** A result, or a proposal that leads to it. */
export type Proposed<T, Plan = string> = T | Proposal<T, Plan>;

export function propose<T, Plan = string>({
  proceed,
  ...terms
}: Terms<Plan> & { proceed(by: AgreedBy): Promise<T> }): Proposal<T, Plan> {
  return new Proposal(terms, proceed);
}

export function wordPlan<T, Plan>(value: Proposed<T, Plan>, describe: (plan: Plan) => string): Proposed<T> {
  if (!(value instanceof Proposal)) return value;
  return new Proposal({ ...value.terms, plan: describe(value.terms.plan) }, value.proceed);
}

/** Applies `next` to a result now, or to a proposal's result once it is agreed to. */
export async function afterConsent<T, U>(
  value: Proposed<T>,
  next: (result: T) => U | Promise<U>,
): Promise<Proposed<U>> {
  if (!(value instanceof Proposal)) return next(value);
  return new Proposal(value.terms, async (by) => next(await value.proceed(by)));
}
