// The rules of rules.ts for the executable: what its commands print, and what the workers that they start store and send.
import { expect, test } from "bun:test";
import { isAlive } from "../../src/base/process.ts";
import { setTrust } from "../../src/services/consent/trust.ts";
import { Ledger } from "../../src/services/store/ledger.ts";
import { WORKERS } from "../../src/services/work/perform.ts";
import { listedTools } from "../../src/tools/listed.ts";
import { command } from "../support/easel.ts";
import { tokenIn } from "../support/replies.ts";
import { later } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { callAll } from "./calls.ts";
import { belongings, expectWithin, leaksIn } from "./rules.ts";
import { openWorld, TYPED } from "./world.ts";

/** All that is not for loopback comes here, and goes no further. */
function deadEnd() {
  const asked = [];
  const data = (socket, bytes) => void (asked.push(`${bytes}`.split("\r")[0]) && socket.end());
  const proxy = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data } });
  later(() => proxy.stop(true));
  const url = `http://127.0.0.1:${proxy.port}`;
  return { asked, env: { HTTP_PROXY: url, HTTPS_PROXY: url } };
}

async function atTerminal() {
  const proxy = deadEnd();
  const world = await openWorld({ env: { COMFYUI_ALLOW_INSTALL: "true", ...proxy.env } });
  const { state } = world.context;
  // Nobody can be asked here, and no token pays a price that is unknown.
  await setTrust(["hosted"], true, world.context);
  async function type(args, stdin) {
    const { stdout, stderr } = await command(args, world.env, { stdin });
    return { text: stdout + stderr };
  }
  return {
    ...world,
    type,
    outside: () => [...world.outside(), ...proxy.asked],
    async call(tool, args) {
      const first = await type(["call", tool, "-"], JSON.stringify(args));
      const confirm = tokenIn(first);
      const second = confirm && (await type(["call", tool, "-"], JSON.stringify({ ...args, confirm })));
      return { text: first.text + (second?.text ?? "") };
    },
    async workersEnd() {
      for (const id of await state.ids(WORKERS)) {
        const pid = (await state.read(WORKERS, id))?.pid;
        await until(() => !pid || pid === process.pid || !isAlive(pid));
      }
    },
  };
}

for (const { name, listing } of await listedTools()) {
  test(`call ${name} and its workers give away no secret, and keep to its annotations`, async () => {
    const world = await atTerminal();
    const before = belongings(world);
    const replies = await callAll(name, world);
    await world.workersEnd();
    expect(leaksIn(world, replies)).toEqual([]);
    expectWithin(listing.annotations, { before, after: belongings(world), contacted: world.outside() });
  });
}

test("the other commands, and the worker that collects a run that nobody waits for, give away no secret", async () => {
  const world = await atTerminal();
  const rekeyed = ["run", "keyed.json", "--set", `1.openrouter_key=${TYPED.inCall}`];
  const commands = [
    ...[rekeyed, [...rekeyed, "--dry-run"], ["run", "failing.json"], ["doctor"]].flatMap((args) => [
      args,
      [...args, "--json"],
    ]),
    ["run", "keyed.json", `--set=${TYPED.shaped}`],
    ["call", "workflow_run", `{"workflow_ref": "keyed.json", "overrides": {"1.extra": ${TYPED.shaped}}}`],
    ["call", "workflow_run", "workflow_ref=keyed.json", TYPED.shaped],
    ["convert", "needy.json"],
    ["configure-clients", "--print"],
  ];
  const replies = await Array.fromAsync(commands, (args) => world.type(args));
  expect(replies[0].text).toContain("Done");

  // The job waits behind one that is held, so that it fails only once its command has ended.
  world.mock.faults.hold = true;
  for (const workflow_ref of ["server:text-to-image", "failing.json"])
    replies.push(await world.call("workflow_run", { workflow_ref, await: false }));
  expect(await world.context.state.ids(WORKERS)).not.toEqual([]);
  world.mock.faults.hold = false;
  await world.workersEnd();
  expect(new Ledger(world.context).get(world.mock.submitted.at(-1).prompt_id).state).toBe("failed");
  expect(leaksIn(world, replies)).toEqual([]);
});
