import { describe, expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { propose } from "../../src/services/consent/proposal.ts";
import { JOINS, tasksUnderWay } from "../../src/services/work/records.ts";
import { follow } from "../../src/tools/provision/following.ts";
import { startWork } from "../../src/tools/work/tasks.ts";
import { easel, mockComfy } from "../support/easel.ts";
import { scriptedTab, withBridge } from "../support/plugins.ts";
import { until } from "../support/until.ts";
import { ARGS, heldDownload } from "./held.ts";

describe("one id, wait and cancel", () => {
  test("a download is waited for by its id, or its first 8 characters, through any tool that waits", async () => {
    const s = await heldDownload();
    const { id } = (await s.call("download_model", { ...ARGS, timeout: 0 })).data;
    for (const given of [id, id.slice(0, 8), id.slice(-8)]) {
      expect((await s.call("wait_for_workflow", { prompt_id: given, timeout: 0 })).data).toMatchObject({
        id,
        state: "running",
      });
      expect((await s.call("download_model", { id: given, timeout: 0 })).data).toMatchObject({ id, state: "running" });
    }
    await s.stalled();
    s.letGo();
    expect((await s.call("wait_for_workflow", { prompt_id: id })).data.state).toBe("installed");
    s.expectWhole();
  });

  test("interrupt_workflow cancels a download", async () => {
    const s = await heldDownload();
    const { id } = (await s.call("download_model", { ...ARGS, timeout: 0 })).data;
    expect((await s.call("interrupt_workflow", { prompt_id: id.slice(0, 8) })).data).toEqual({
      id,
      state: "cancelled",
    });
    expect(await tasksUnderWay(s.context.state)).toEqual([]);
    expect(s.arrived()).toBe(false);
  });

  test("a question is waited for and taken off the screen", async () => {
    const { call, mock } = await withBridge();
    const onScreen = new Set();
    await scriptedTab(mock, {
      ask: ({ id }) => ({ hidden: !onScreen.add(id) }),
      answer: ({ id }) => ({ state: onScreen.has(id) ? "waiting" : "unknown" }),
      withdraw: ({ id }) => ({ state: onScreen.delete(id) ? "waiting" : "unknown" }),
    });
    const { question_id } = (await call("ask_user", { question: "Which?", timeout: 0 })).data;
    const prompt_id = question_id.slice(0, 8);
    expect((await call("wait_for_workflow", { prompt_id, timeout: 0 })).data).toEqual({
      state: "waiting",
      question_id,
    });
    expect((await call("interrupt_workflow", { prompt_id })).data.state).toBe("cancelled");
    expect(onScreen.size).toBe(0);
  });

  test("characters that begin two ids name neither", async () => {
    const { call, context } = await easel((await mockComfy()).url);
    for (const id of ["task-abc00001", "task-abc00002"])
      await context.state.write("tasks", id, { id, beat: Date.now() });
    expect((await call("interrupt_workflow", { prompt_id: "task-abc" })).data.code).toBe("ambiguous");
  });
});

describe("a call that is aborted", () => {
  async function startAbortably(more) {
    const s = await heldDownload();
    const abort = new AbortController();
    const first = await easel(s.mock.url, s.env, { signal: abort.signal, ...more });
    const call = first.call("download_model", ARGS);
    await s.stalled();
    const [{ id }] = await tasksUnderWay(s.context.state);
    return { s, id, giveUp: () => [abort.abort(), call][1] };
  }

  test("cancels the task that only it waits for", async () => {
    const { s, id, giveUp } = await startAbortably();
    await giveUp();
    expect((await s.call("download_model", { id })).data.state).toBe("cancelled");
  });

  test("leaves the task to a second client that has joined it", async () => {
    const { s, id, giveUp } = await startAbortably();
    const second = s.call("download_model", ARGS);
    await until(() => s.context.state.read(JOINS, id));
    expect((await giveUp()).data.code).toBe("cancelled");
    s.letGo();
    expect((await second).data).toMatchObject({ id, state: "installed" });
    s.expectWhole();
  });

  test("leaves the task running if its client only went away", async () => {
    const { s, id, giveUp } = await startAbortably({ hasLeft: () => true });
    await giveUp();
    s.letGo();
    expect((await s.call("download_model", { id })).data.state).toBe("installed");
  });
});

describe("stored task records", () => {
  test.each(["", "null", "{}", '{"id": "task-0000'])("%p is skipped", async (content) => {
    const s = await heldDownload({ route: { holdAt: [] } });
    mkdirSync(s.context.state.path("tasks"), { recursive: true });
    writeFileSync(s.context.state.path("tasks", "task-00000000.json"), content);
    const status = await s.call("status");
    expect(status.isError).toBeFalsy();
    expect(status.text).not.toContain("bug");
    expect((await s.call("download_model", { id: "task-00000000" })).data.code).toBe("not_found");
    await s.call("download_model", ARGS);
    s.expectWhole();
  });

  test("those of release 0.1.0 give their reply, or say that they were cut off", async () => {
    const { call, context } = await easel((await mockComfy()).url);
    const old = {
      tool: "download_model",
      title: "loras/m.safetensors",
      pid: process.pid,
      beat: Date.now() - 3_600_000,
    };
    const reply = { text: "Cancelled: loras/m.safetensors.", data: { state: "cancelled" } };
    await context.state.write("tasks", "task-00000001", { ...old, id: "task-00000001", reply });
    await context.state.write("tasks", "task-00000002", { ...old, id: "task-00000002" });
    expect((await call("download_model", { id: "task-00000001" })).text).toBe(reply.text);
    expect((await call("download_model", { id: "task-00000002" })).text).toStartWith("Cut off");
  });
});

describe("planning that outlasts its call", () => {
  async function planner(more) {
    const gate = Promise.withResolvers();
    const done = { plans: 0, applied: [] };
    const kind = {
      name: "plan",
      tool: "manage_extension",
      idArgument: "task",
      isPlanning: true,
      perform: () => gate.promise.then(() => ++done.plans),
      word: (plan) =>
        propose({
          risks: [{ kind: "install" }],
          plan: `plan ${plan}`,
          subject: plan,
          proceed: async () => done.applied.push(plan),
        }),
      ...more,
    };
    const s = await easel((await mockComfy()).url, {}, { workKinds: { plan: async () => ({ default: kind }) } });
    const start = (timeout) => startWork(kind, { title: "planning", input: {} }, s.context, timeout);
    return { ...s, done, start, finish: gate.resolve };
  }

  test("reaches consent by its id or by the same call, and is planned anew once carried out", async () => {
    const { context, done, start, finish } = await planner();
    const { id } = (await start(0)).data;
    finish();
    expect((await follow("manage_extension", { id }, context)).terms.plan).toBe("plan 1");
    await (await start()).proceed("person");
    expect(done).toEqual({ plans: 1, applied: [1] });
    expect((await start()).terms.plan).toBe("plan 2");
  });

  test("one with nothing to agree to is shown once, and then made anew", async () => {
    const { start, finish } = await planner({ word: (plan) => ({ text: `plan ${plan}` }) });
    await start(0);
    finish();
    expect([(await start()).text, (await start()).text]).toEqual(["plan 1", "plan 2"]);
  });

  test("a quick plan is never reused", async () => {
    const { start, finish } = await planner();
    finish();
    expect([(await start()).terms.plan, (await start()).terms.plan]).toEqual(["plan 1", "plan 2"]);
  });

  test("a tool that only waits shows the plan, and does not carry it out", async () => {
    const { call, context, done, start, finish } = await planner();
    context.approve = async () => "yes";
    const { id } = (await start(0)).data;
    finish();
    expect((await call("wait_for_workflow", { prompt_id: id })).data).toEqual({ id, state: "planned" });
    expect(done.applied).toEqual([]);
  });
});
