// Runs outlive the process that queued them, and then no process is left.
import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { hasCollector } from "../../src/services/store/owners.ts";
import { connect } from "../support/easel.ts";
import { until } from "../support/until.ts";
import { colourImage, saved, setup } from "./setup.ts";

function isAlive(pid) {
  try {
    return (
      process.kill(pid, 0) && !(process.platform === "linux" && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8")))
    );
  } catch {
    return false;
  }
}

test.each([
  ["the client quits without waiting", { await: false }, (client) => client.close()],
  ["our process is killed in mid-wait", { timeout: 600 }, (client) => process.kill(client.transport.pid, "SIGKILL")],
])("when %s, the files still arrive, and the collector ends", async (_, more, leave) => {
  const { env, put, mock, workspace, context, call } = await setup({ mock: { faults: { hold: true } } });
  const { database } = context.state;
  const session = await connect(env);
  const workflow_ref = put("a.json", { 1: colourImage(7), 2: saved("1") });
  session.call("workflow_run", { workflow_ref, ...more }).catch(() => {});
  await until(() => mock.queue.running && hasCollector(database, context.comfy.server.key));
  const { pid } = database.get("SELECT pid FROM collectors");
  await leave(session.client);
  mock.faults.hold = false;
  await until(() => !isAlive(pid));

  const { prompt_id } = mock.submitted[0];
  const path = join(workspace, "comfyui", prompt_id, "out_00001_.png");
  expect(existsSync(path) && readFileSync(path)).toEqual(mock.files.output.read("out_00001_.png"));
  mock.restart();
  expect((await call("wait_for_workflow", { prompt_id })).data).toMatchObject({
    status: "succeeded",
    image_refs: [{ path }],
  });
});
