// Browser tabs: listing them, opening one and reloading one.

import { poll } from "../../base/async.ts";
import { type FailureCode, Refusal } from "../../base/errors.ts";
import { openInBrowser } from "../../base/open.ts";
import { bridgeStatus, callPage } from "../../services/comfy/bridge.ts";
import { type Context, secondsLeft } from "../../services/context.ts";
import type { EditorView } from "../../services/opened.ts";
import type { Listing } from "./page.ts";
import { rememberNamed } from "./session.ts";

const LIST_WITHIN_SECONDS = 8;

export type Tab = EditorView & Pick<Listing, "hidden" | "workflows"> & { tab: string };

/** One of several tabs that would not say what it shows. */
export interface FailedTab {
  tab: string;
  error: string;
  code: FailureCode;
}

/** `name` is what follows `canvas:` when the caller means this tab. */
async function readTab(tab: string | undefined, name: string, context: Context): Promise<Tab> {
  const reply = await callPage<Listing>(context, "list", {}, { tab, seconds: LIST_WITHIN_SECONDS });
  await rememberNamed(name, reply.tab, reply.result, context);
  const { workflows, hidden, path, subgraph, selected } = reply.result;
  return { tab: reply.tab, workflows, hidden, path, subgraph, selected };
}

/** The named tab, or all of them with the last focused first. */
export async function listTabs(tab: string | undefined, context: Context): Promise<(Tab | FailedTab)[]> {
  const open = tab ? [] : (await bridgeStatus(context)).tabs;
  if (open.length < 2) return [await readTab(tab, tab ?? "", context)];
  const tabs: (Tab | FailedTab)[] = [];
  for (const [index, { name }] of open.entries()) {
    try {
      tabs.push(await readTab(name, index === 0 ? "" : name, context));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      tabs.push({ tab: name, error: error.message, code: error.code });
    }
  }
  return tabs;
}

/** Waits until the names of the open tabs pass `test`. False if the deadline comes first. */
async function waitForTabs(context: Context, deadline: number, test: (names: string[]) => boolean): Promise<boolean> {
  const check = async (): Promise<boolean> => {
    if (test((await bridgeStatus(context)).tabs.map(({ name }) => name))) return true;
    context.progress({ message: "waiting for the browser" });
    return false;
  };
  return (
    (await poll(check, { everyMs: 100, timeoutMs: deadline - performance.now(), signal: context.signal })) ?? false
  );
}

const usualDeadline = (context: Context): number => performance.now() + (secondsLeft(context) - 2) * 1000;

/** Starts a browser unless a tab is open. Gives no tabs if the page is still loading when the wait ends. */
export async function openBrowser(tab: string | undefined, context: Context): Promise<(Tab | FailedTab)[]> {
  if ((await bridgeStatus(context)).tabs.length > 0) return listTabs(tab, context);
  const { url } = context.comfy.server;
  let failed = "";
  openInBrowser(`${url}/`, (program) => (failed = program));
  const ended = await waitForTabs(context, usualDeadline(context), (names) => failed !== "" || names.length > 0);
  if (failed)
    throw new Refusal("unavailable", `No browser could be started here with ${failed}. Ask the user to open ${url}.`);
  return ended ? listTabs(undefined, context) : [];
}

export async function reloadTab(
  name: string | undefined,
  context: Context,
): Promise<Tab | { tab: string; loading: true }> {
  const deadline = usualDeadline(context);
  const { tab } = await callPage(context, "reload", {}, { tab: name });
  const isBack =
    (await waitForTabs(context, deadline, (names) => !names.includes(tab))) &&
    (await waitForTabs(context, deadline, (names) => names.includes(tab)));
  return isBack ? readTab(tab, name ?? "", context) : { tab, loading: true };
}
