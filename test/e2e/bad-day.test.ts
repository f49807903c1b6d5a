import { expect, test } from "bun:test";
import { badDay } from "../../scripts/bench/support/bad-day.ts";
import { connect, mockComfy, scratchEnv } from "../support/easel.ts";

test("through dropped sockets, lost replies, 502s and a restart, no job is lost, run twice or left hanging", async () => {
  const mock = await mockComfy();
  const env = scratchEnv(mock.url);
  const clients = await Promise.all([1, 2, 3, 4].map(() => connect(env)));
  const { saved, ...others } = await badDay(mock, clients, 160);
  expect(saved).toBeGreaterThan(100);
  expect(["told of the restart", "refused, and not run"]).toContainValues(Object.keys(others));
});
