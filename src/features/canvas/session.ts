// The canvas as one call read it, and what that call's reply tells the model of it.
import { Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { callPage } from "../../services/comfy/bridge.ts";
import type { Context } from "../../services/context.ts";
import type { CallOutcome, CanvasNews } from "../../services/opened.ts";
import type { Document } from "../../workflow/document.ts";
import { type Fields, fieldsOf } from "./fields.ts";
import { changePage, type PageChange } from "./once.ts";
import type { Applied, Reading } from "./page.ts";
import { isSameWorkflow, rememberWorkflow, SeenFields, type SeenWorkflow, seenWorkflow } from "./seen.ts";
import { describeTheirs, isContent, type Theirs } from "./theirs.ts";

const LISTED_NEWS = 20;

export class Session {
  readonly fields: Fields;
  readonly seen: SeenFields;
  private readonly current: SeenWorkflow;
  private hasLeft = false;

  private constructor(
    readonly context: Context,
    readonly reading: Reading,
    readonly tab: string,
    /** `canvas:`, with the browser tab's name if several are open. */
    readonly ref: string,
    private readonly tabName: string,
    private readonly seenBefore: SeenWorkflow | undefined,
  ) {
    this.current = { tab, workflow: reading.workflow, name: reading.name };
    this.fields = fieldsOf(reading.graph);
    this.seen = new SeenFields(context, this.current);
  }

  /** Without a browser tab's name, it reads the one that was focused last. The call's reply will name the workflow. */
  static async open(tabName = "", context: Context): Promise<Session> {
    const [{ result, tab, tabCount }, before] = await Promise.all([
      callPage<Reading>(context, "read", {}, { tab: tabName || undefined }),
      seenWorkflow(tabName, context),
    ]);
    const session = new Session(context, result, tab, `canvas:${tabCount > 1 ? tab : ""}`, tabName, before);
    context.canvases?.set(tab, (outcome) => session.conclude(outcome));
    return session;
  }

  /** The workflow that the model last heard of, if the canvas now shows another. */
  private get leftBehind(): SeenWorkflow | undefined {
    return this.seenBefore && !isSameWorkflow(this.seenBefore, this.current) ? this.seenBefore : undefined;
  }

  /** Refuses unless this is the workflow that the model has been looking at. */
  requireSeen(): void {
    const { leftBehind, tab, reading } = this;
    if (!leftBehind) return;
    const where = leftBehind.tab === tab ? "" : ` in browser tab ${tab} (before: canvas:${leftBehind.tab})`;
    throw new Refusal(
      "conflict",
      `Nothing was done: since the canvas was last read, the user has switched to ${quote(reading.name)}${where}. If that one is meant, read it with comfyui_get_workflow first; if not, switch back with comfyui_canvas.`,
    );
  }

  /** Sends a change that is meant for the workflow which the model has been looking at. */
  async change<T = Applied>(method: string, params: object, options: Omit<PageChange, "tab">): Promise<T> {
    this.requireSeen();
    return this.send(method, params, options);
  }

  /** Sends a change that is right whichever workflow the model saw last. */
  send<T = Applied>(method: string, params: object, options: Omit<PageChange, "tab">): Promise<T> {
    const { context, tab, reading } = this;
    return changePage<T>(context, method, { ...params, workflow: reading.workflow }, { ...options, tab });
  }

  async graphOf({ graph }: Applied): Promise<Document> {
    return graph ?? (await callPage<Reading>(this.context, "read", {}, { tab: this.tab })).result.graph;
  }

  /** For a call that ends in the workflow `now`, and names it itself. */
  async leaveFor(now: Applied, { isRenamed = false } = {}): Promise<void> {
    const { context, tab } = this;
    this.hasLeft = true;
    if (isRenamed) await this.seen.passTo(new SeenFields(context, { ...now, tab }));
    await rememberNamed(this.tabName, tab, now, context);
  }

  /**
   * A failed call has shown nothing, so the next edit is still meant for the workflow before. Only a reading brings
   * the user's changes: edits are often sent together, and one's reply must not clear the way for the next.
   */
  private async conclude(outcome: CallOutcome): Promise<CanvasNews | undefined> {
    if (this.hasLeft) return undefined;
    const news = { name: this.reading.name, before: this.leftBehind?.name, changes: [], unlisted: 0 };
    if (outcome === "failed") return news;
    await rememberWorkflow(this.tabName, this.current, this.context);
    if (outcome === "changed") return this.seen.meet(this.fields).then(() => news);
    const theirs = await this.seen.changedIn(this.fields);
    const worthTelling = theirs.filter(isNewsAmong(theirs));
    const unlisted = new Set(worthTelling.slice(LISTED_NEWS));
    await this.seen.learn(theirs.filter((change) => !unlisted.has(change)));
    return {
      ...news,
      changes: worthTelling.slice(0, LISTED_NEWS).map((change) => describeTheirs(change, 300)),
      unlisted: unlisted.size,
    };
  }
}

/** Of a node that came or went, that fact says enough, but for any text in it. */
function isNewsAmong(theirs: Theirs[]): (change: Theirs) => boolean {
  const whole = new Set(theirs.flatMap(({ kind, path }) => (kind === "node" ? path.join(":") : [])));
  return (change) => {
    const { kind, path, value } = change;
    const isText = kind === "value" && typeof value === "string" && value !== "";
    return isContent(change) && (kind === "node" || isText || !whole.has(path.join(":")));
  };
}

/** For a reply that names the workflow `now` as the one that `canvas:<tabName>` means. */
export async function rememberNamed(tabName: string, tab: string, now: Applied, context: Context): Promise<void> {
  const current = { tab, workflow: now.workflow, name: now.name };
  await rememberWorkflow(tabName, current, context);
  if (now.graph) await new SeenFields(context, current).meet(fieldsOf(now.graph));
}
