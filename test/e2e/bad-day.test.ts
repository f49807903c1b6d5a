import { expect, test } from "bun:test";
import { badDay } from "../../scripts/bench/support/bad-day.ts";
import { connect, mockComfy, scratchEnv } from "../support/easel.ts";

test("through dropped sockets, lost replies, 502s, restarts and kills, no job is run twice or misreported", async () => {
  const mock = await mockComfy();
  const env = scratchEnv(mock.url);
  const tally = await badDay({
    mock,
    workspace: env.MCP_WORKSPACE_DIR,
    clients: 4,
    jobs: 160,
    async connect() {
      const { client, call } = await connect(env);
      return { pid: client.transport.pid, call };
    },
  });
  const { saved, "saved while nobody waited": unattended, ...others } = tally;
  expect([saved > 100, unattended]).toEqual([true, 12]);
  expect(["told of the restart", "refused, and not run", "killed before it was sent"]).toContainValues(
    Object.keys(others),
  );
});
