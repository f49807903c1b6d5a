import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { decide } from "../../src/services/consent/decide.ts";
import { afterConsent, propose } from "../../src/services/consent/proposal.ts";
import { countAsSpent } from "../../src/services/consent/spending.ts";
import { easel } from "../support/easel.ts";

const OPEN = { COMFYUI_ALLOW_INSTALL: "true", COMFYUI_MAX_SPEND_USD: "1" };
const terms = (risks, subject = "the plan") => ({ risks, plan: "Do it.", subject });
const saying = (said, withdrawn) => ({ ask: async () => said, withdraw: async () => withdrawn });
const contextWith = async (env) => (await easel(undefined, env)).context;
const DOWNLOAD = terms([{ kind: "download" }]);

test.each([
  [{ kind: "download" }, true, true],
  [{ kind: "stop_own_jobs" }, true, true],
  [{ kind: "install" }, false, true],
  [{ kind: "spend", usd: 0.5 }, false, true],
  [{ kind: "spend", usd: 1.01 }, false, false],
  [{ kind: "spend", usd: undefined }, false, false],
  [{ kind: "stop_others_jobs" }, false, false],
  [{ kind: "write_outside" }, false, false],
])("a token alone and %j: by default %p, with every setting open %p", async (risk, ...allowed) => {
  for (const [index, env] of [{}, OPEN].entries()) {
    const context = await contextWith(env);
    // A token for the same subject, got while the plan had a smaller risk.
    const { token } = await decide(DOWNLOAD, undefined, [], context);
    const { state } = await decide(terms([{ kind: "download" }, risk]), token, [], context);
    expect(state).toBe(allowed[index] ? "agreed" : "undecided");
    expect(Boolean((await decide(terms([risk]), undefined, [], context)).token)).toBe(allowed[index]);
    expect(await decide(terms([risk]), undefined, [saying("yes")], context)).toEqual({ state: "agreed", by: "person" });
  }
});

test("a token is good once, and for its own plan", async () => {
  const context = await contextWith();
  const { token } = await decide(DOWNLOAD, undefined, [], context);
  expect((await decide({ ...DOWNLOAD, subject: "another" }, token, [], context)).state).toBe("undecided");
  const both = await Promise.all([1, 2].map(() => decide(DOWNLOAD, token, [], context)));
  expect(both.map(({ state }) => state).sort()).toEqual(["agreed", "undecided"]);
});

test("no made-up token is taken", async () => {
  const context = await contextWith();
  await fc.assert(
    fc.asyncProperty(fc.string(), async (token) => (await decide(DOWNLOAD, token, [], context)).state === "undecided"),
    { numRuns: 20 },
  );
});

test("the first channel that reaches the person decides, and their no outweighs a token", async () => {
  const context = await contextWith();
  const channels = [saying("unreachable"), saying("no"), saying("yes")];
  expect(await decide(DOWNLOAD, undefined, channels, context)).toEqual({ state: "declined" });
  const { token, isWaiting } = await decide(DOWNLOAD, undefined, [saying("waiting")], context);
  expect(isWaiting).toBe(true);
  expect(await decide(DOWNLOAD, token, [saying("waiting", "no")], context)).toEqual({ state: "declined" });
});

test("spending at the same moment stays within the day's limit", async () => {
  const context = await contextWith(OPEN);
  const tries = await Promise.allSettled([1, 2, 3].map(() => countAsSpent(0.4, context)));
  expect(tries.map(({ status }) => status).sort()).toEqual(["fulfilled", "fulfilled", "rejected"]);
});

test("wording a proposal does not carry it out", async () => {
  const agreed = [];
  const worded = await afterConsent(propose({ ...DOWNLOAD, proceed: async (by) => agreed.push(by) }), String);
  expect(agreed).toEqual([]);
  expect([await worded.proceed("token"), agreed]).toEqual(["1", ["token"]]);
});
