// Calling a tool by name: the one place where arguments are checked, consent is asked and failures become replies.

import { namedIn } from "../base/credentials.ts";
import { explain, failureCodeOf, Refusal } from "../base/errors.ts";
import { type JsonObject, parseJson, stringifyJson } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { redact, redactJson, rememberSecrets } from "../base/secrets.ts";
import { DEFAULT_SERVER, suffixOf } from "../base/server-names.ts";
import { lines, nearest, quote } from "../base/text.ts";
import { Proposal } from "../services/consent/proposal.ts";
import type { Context, Reply } from "../services/context.ts";
import type { CallOutcome, Canvases } from "../services/opened.ts";
import { acceptArguments } from "./accept.ts";
import { CONSENT_CHANNELS, type Group, PAGE_ENTRY, TOOLS, type ToolEntry } from "./registry.ts";
import { selectTools } from "./selection.ts";
import { onChosenServer, withServerArgument } from "./server-choice.ts";
import { TOOL_PREFIX, type Tool } from "./tool.ts";
import { type Access, takeTurn } from "./turns.ts";

/** The groups whose calls on workflows take effect in the order that they were sent. */
const ORDERED_GROUPS: Group[] = ["core", "edit", "canvas"];

function accessOf({ group }: ToolEntry, { input, effect }: Tool): Access | undefined {
  if (!ORDERED_GROUPS.includes(group) || !("workflow_ref" in input || "overrides" in input)) return undefined;
  return effect === "changes" ? "writes" : "reads";
}

export async function invoke(name: string, args: JsonObject, given: Context): Promise<Reply> {
  let context = given;
  const hide = (text: string): string => redact(text, context.settings);
  const canvases: Canvases = new Map();
  const finish = async (text: string, outcome: CallOutcome): Promise<string> =>
    hide(canvases.size ? await (await import("./canvas/news.ts")).withCanvasNews(text, canvases, outcome) : text);
  const loading = (async () => {
    const entry = findTool(name, context);
    return [entry, await entry.load()] as const;
  })();
  const turn = takeTurn({
    client: context.session,
    ref: args.workflow_ref,
    access: loading.then(
      (found) => accessOf(...found),
      () => undefined,
    ),
  });
  try {
    const [entry, tool] = await loading;
    // A favourite's arguments are its workflow's, and one of them may be called `server`.
    const takesServer = TOOLS.includes(entry);
    const checked = acceptArguments(takesServer ? withServerArgument(tool.input) : tool.input, args);
    const server = takesServer ? (checked.server as string | undefined) : undefined;
    if (takesServer) delete checked.server;
    rememberSecrets(context.settings, namedIn(checked));
    const waitedSeconds = await turn.start(context.signal);
    context = await onChosenServer(entry.name, server, checked, context);
    const hasRead = accessOf(entry, tool) === "reads" ? turn.end : undefined;
    const result = await tool.run(checked, { ...context, hasRead, canvases, waitedSeconds });
    const reply =
      result instanceof Proposal ? await settle(result, checked.confirm as string | undefined, context) : result;
    return {
      ...reply,
      text: await finish(
        lines(nameServer(context), reply.text),
        reply.isError ? "failed" : tool.effect === "reads" ? "read" : "changed",
      ),
      // Most callers show the text alone.
      get data() {
        return reply.data && (parseJson(redactJson(stringifyJson(reply.data), context.settings)) as object);
      },
    };
  } catch (error) {
    const reason = context.signal.aborted ? "The call was cancelled." : explain(error);
    const text = fit(await finish(lines(nameServer(context, { withSettings: true }), reason), "failed"));
    return {
      text,
      data: { error: text, code: context.signal.aborted ? "cancelled" : failureCodeOf(error) },
      isError: true,
    };
  } finally {
    turn.end();
  }
}

/** Messages name settings as the default server has them, so a failure says how this one's are spelt. */
function nameServer({ settings: { serverName } }: Context, { withSettings = false } = {}): string | false {
  const spelling = withSettings ? ` (its own settings end in ${suffixOf(serverName)})` : "";
  return serverName !== DEFAULT_SERVER && `Server: ${serverName}${spelling}`;
}

/** Goes on with a proposal only if the person agrees to it, or a token that may stand for them. */
async function settle(
  { terms, proceed }: Proposal<Reply>,
  confirm: string | undefined,
  context: Context,
): Promise<Reply> {
  const [{ decide }, { DECLINED, describeUndecided }, channels] = await Promise.all([
    import("../services/consent/decide.ts"),
    import("./wording/consent.ts"),
    Promise.all(CONSENT_CHANNELS.map(async (load) => (await load()).channel)),
  ]);
  const plan = redact(terms.plan, context.settings);
  // What was agreed for one server is not agreed for another.
  const server = nameServer(context);
  const here = server ? { plan: lines(server, plan), subject: [server, terms.subject] } : { plan };
  const decision = await decide({ ...terms, ...here }, confirm, channels, context);
  if (decision.state === "agreed") return proceed(decision.by);
  const facts = { plan, risks: terms.risks.map(({ kind }) => kind) };
  if (decision.state === "declined")
    return { text: DECLINED, data: { error: DECLINED, code: "declined", ...facts }, isError: true };
  const text = fit(describeUndecided(plan, decision, Boolean(confirm)));
  return { text, data: { error: text, code: "needs_consent", ...facts, token: decision.token }, isError: true };
}

function findTool(given: string, context: Context): ToolEntry {
  const { settings } = context;
  const name = given.replace(TOOL_PREFIX, "");
  const { on, off } = selectTools(TOOLS, settings);
  const tool = on.find((candidate) => candidate.name === name);
  if (tool) return tool;
  if (context.page && name === PAGE_ENTRY.name) return PAGE_ENTRY;
  if (name.startsWith("run_") && settings.COMFYUI_WORKFLOW_TOOLS?.length)
    return {
      name,
      group: "core",
      load: async () => (await import("./favourites/tool.ts")).loadFavourite(name, context),
    };
  if (off.some((candidate) => candidate.name === name))
    throw new Refusal("not_allowed", `${given} is switched off; comfyui_status says why.`);
  throw new Refusal(
    "not_found",
    `There is no tool ${quote(given)}. Did you mean ${TOOL_PREFIX}${nearest(
      name,
      on.map((candidate) => candidate.name),
    )}?`,
  );
}

function fit(text: string): string {
  const ending = "… (cut short)";
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(LIMITS.errorBytes - 20));
  return read === text.length ? text : text.slice(0, read) + ending;
}
