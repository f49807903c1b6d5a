// Browser tabs: listing them, opening one and reloading one.
import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { lines } from "../../base/text.ts";
import { bridgeStatus, callPage } from "../../services/comfy/bridge.ts";
import type { Context, Reply } from "../../services/context.ts";
import type { CanvasRequest } from "./actions.ts";
import { describeListing } from "./describe.ts";
import type { Listing } from "./page.ts";
import { see } from "./seen.ts";

const LIST_WITHIN_SECONDS = 8;
/** None of these goes through a shell. */
const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
  darwin: ["open"],
};

async function describeTab(tab: string | undefined, name: string, context: Context): Promise<Reply> {
  const reply = await callPage<Listing>(context, "list", {}, { tab, seconds: LIST_WITHIN_SECONDS });
  const { workflow, ...listing } = reply.result;
  await see(context, name, { tab: reply.tab, workflow });
  const heading = `Browser tab ${reply.tab}${listing.hidden ? " (in the background)" : ""}, workflow_ref canvas:${reply.tab}`;
  return { text: lines(heading, ...describeListing(reply.result)), data: { tab: reply.tab, ...listing } };
}

export async function tabs({ tab }: CanvasRequest, context: Context): Promise<Reply> {
  const open = tab ? [] : (await bridgeStatus(context)).tabs;
  if (open.length < 2) {
    const { text, data } = await describeTab(tab, tab ?? "", context);
    return { text, data: { tabs: [data] } };
  }
  const replies: Reply[] = [];
  for (const [index, { name }] of open.entries()) {
    const reply = await describeTab(name, index === 0 ? "" : name, context).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      return { text: `Browser tab ${name}: ${error.message}`, data: { tab: name, error: error.message } };
    });
    replies.push(reply);
  }
  return {
    text: lines("The first was focused last, so canvas: means it.", ...replies.map(({ text }) => text)),
    data: { tabs: replies.map(({ data }) => data) },
  };
}

/** Whether the open tabs came to be as `isSo` wants before the deadline. */
async function tabsBecome(context: Context, deadline: number, isSo: (names: string[]) => boolean): Promise<boolean> {
  while (performance.now() < deadline) {
    if (isSo((await bridgeStatus(context)).tabs.map(({ name }) => name))) return true;
    context.progress({ message: "waiting for the browser" });
    await sleep(100, undefined, { signal: context.signal });
  }
  return false;
}

const inUsualTime = (): number => performance.now() + (LIMITS.waitSeconds - 2) * 1000;

export async function openBrowser(request: CanvasRequest, context: Context): Promise<Reply> {
  if ((await bridgeStatus(context)).tabs.length > 0) return tabs(request, context);
  const { url } = context.comfy.http;
  const [program = "", ...args] = process.env.BROWSER
    ? [process.env.BROWSER]
    : (OPENERS[process.platform] ?? ["xdg-open"]);
  let failed = false;
  const child = spawn(program, [...args, `${url}/`], { stdio: "ignore", detached: true });
  child.on("error", () => (failed = true)).on("exit", (code) => (failed = code !== 0));
  child.unref();
  const ended = await tabsBecome(context, inUsualTime(), (names) => failed || names.length > 0);
  if (failed)
    throw new Refusal("uncoded", `No browser could be started here with ${program}. Ask the user to open ${url}.`);
  if (ended) return tabs({}, context);
  return { text: `A browser was asked to open ${url}, and is still loading it. Call action "tabs" shortly.` };
}

export async function reload(request: CanvasRequest, context: Context): Promise<Reply> {
  const deadline = inUsualTime();
  const { tab } = await callPage(context, "reload", {}, { tab: request.tab });
  const isBack =
    (await tabsBecome(context, deadline, (names) => !names.includes(tab))) &&
    (await tabsBecome(context, deadline, (names) => names.includes(tab)));
  if (!isBack) return { text: `Browser tab ${tab} is still reloading. Call action "tabs" shortly.` };
  const reply = await describeTab(tab, request.tab ?? "", context);
  return { ...reply, text: `Reloaded. ${reply.text}` };
}
