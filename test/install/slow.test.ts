// Planning that outlasts a call still reaches consent.
import { afterEach, beforeEach, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { LIMITS } from "../../src/base/limits.ts";
import { tasksUnderWay } from "../../src/services/work/records.ts";
import { easel, mockComfy } from "../support/easel.ts";
import { describeInstallers, localInstall, published } from "../support/install.ts";
import { later } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const CALLS = {
  manage_extension: { args: { action: "install", id: "kit" }, idArgument: "task" },
  apply_manifest: { args: { manifest: "custom_nodes: [kit]\n" }, idArgument: "id" },
};

describeInstallers("planning that outlasts a call", () => {
  const { waitSeconds } = LIMITS;
  // No plan is made in no time, so each one that starts afresh outlasts its call.
  beforeEach(() => {
    LIMITS.waitSeconds = 0;
  });
  afterEach(() => {
    LIMITS.waitSeconds = waitSeconds;
  });

  /** Makes the first call, and waits for its planning to end. */
  async function planned(tool, env) {
    const mock = await mockComfy();
    const packs = [published("kit", { "1.0.0": { "requirements.txt": "plain" } })];
    const wheels = [{ name: "plain", version: "1.0" }];
    const local = await localInstall({ packs, wheels, url: mock.url, env, caller: { oneShot: false } });
    await local.runsFromHere(mock);
    const idle = () => until(async () => (await tasksUnderWay(local.context.state)).length === 0);
    later(idle);
    const { data } = await local.call(tool, CALLS[tool].args);
    expect(data.state).toBe("running");
    await idle();
    expect([local.plans, readdirSync(local.nodes)]).toEqual([[], []]);
    return { ...local, idle, id: data.id };
  }

  async function expectInstalled(local) {
    await local.idle();
    expect(readdirSync(local.nodes)).toEqual(["kit"]);
    expect(await local.versionOf("plain")).toBe("1.0");
  }

  test.each(Object.keys(CALLS))("%s asks when the first call is made again", async (tool) => {
    const local = await planned(tool);
    await local.call(tool, CALLS[tool].args);
    expect(local.plans).toEqual([expect.stringContaining("add plain 1.0")]);
    await expectInstalled(local);
  });

  test("manage_extension asks when its task is followed", async () => {
    const local = await planned("manage_extension");
    await local.call("manage_extension", { task: local.id });
    expect(local.plans).toHaveLength(1);
    await expectInstalled(local);
  });

  test.each(Object.keys(CALLS))("%s takes a token, from another process too", async (tool) => {
    const local = await planned(tool, { COMFYUI_ALLOW_INSTALL: "true" });
    const { call } = await easel(local.url, local.env);
    const { args, idArgument } = CALLS[tool];
    expect((await call(tool, { [idArgument]: local.id })).text).toContain("add plain 1.0");
    const { token } = (await call(tool, args)).data;
    await call(tool, { ...args, confirm: token });
    await expectInstalled(local);
  });

  test("a finding that there is nothing to do is not reused", async () => {
    const local = await planned("manage_extension");
    await local.call("manage_extension", { task: local.id });
    await local.idle();
    const again = () => local.call("manage_extension", CALLS.manage_extension.args);
    const { id } = (await again()).data;
    await local.idle();
    expect((await local.call("manage_extension", { task: id })).data.changed).toBe(false);
    await local.call("manage_extension", { action: "disable", id: "kit" });
    expect((await again()).data.state).toBe("running");
  });
});
