// The canvas as it was read once, and changes to it that allow for what the user has done since.

import { Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { callPage } from "../../services/comfy/bridge.ts";
import type { Context } from "../../services/context.ts";
import type { NotKept } from "../../services/opened.ts";
import type { Document } from "../../workflow/document.ts";
import { findNotKept } from "./differences.ts";
import { merge } from "./merge.ts";
import { type Change, changePage } from "./once.ts";
import type { Applied, Reading } from "./page.ts";
import { isSameWorkflow, rememberSeen, type SeenWorkflow } from "./seen.ts";
import { valueChanges } from "./values.ts";

/** Someone who types without a pause can spoil each attempt. */
const ATTEMPTS = 4;
const EDITED = "the canvas has that edit";

export class Session {
  private constructor(
    readonly context: Context,
    readonly reading: Reading,
    readonly tab: string,
    /** `canvas:`, with the browser tab's name if several are open. */
    readonly ref: string,
    private readonly name: string,
    private readonly seenBefore: SeenWorkflow | undefined,
  ) {}

  /** Without a browser tab's name, it reads the one that was focused last. */
  static async open(tabName: string | undefined, context: Context): Promise<Session> {
    const name = tabName ?? "";
    const { result, tab, tabCount } = await callPage<Reading>(context, "read", {}, { tab: name || undefined });
    const before = await rememberSeen(context, name, { tab, workflow: result.workflow });
    return new Session(context, result, tab, `canvas:${tabCount > 1 ? tab : ""}`, name, before);
  }

  /** Sends a change that is meant for the workflow which the agent has been looking at. */
  async change<T = Applied>(method: string, params: object, options: Omit<Change, "tab">): Promise<T> {
    const { context, tab, reading, seenBefore } = this;
    if (seenBefore && !isSameWorkflow(seenBefore, { tab, workflow: reading.workflow })) {
      await rememberSeen(context, this.name, seenBefore);
      const where = seenBefore.tab === tab ? "" : ` in browser tab ${tab} (before: canvas:${seenBefore.tab})`;
      throw new Refusal(
        "conflict",
        `Nothing was done: since the canvas was last read, the user has switched to ${quote(reading.name)}${where}. If that one is meant, read it with comfyui_get_workflow first; if not, switch back with comfyui_canvas.`,
      );
    }
    return this.send(method, params, options);
  }

  /** Sends a change that is right whichever workflow the agent saw last. */
  send<T = Applied>(method: string, params: object, options: Omit<Change, "tab">): Promise<T> {
    const { context, tab, reading } = this;
    return changePage<T>(context, method, { ...params, workflow: reading.workflow }, { ...options, tab });
  }

  /** Applies an edit of the graph that was read, keeping whatever the user has done since. */
  async replace(edited: Document): Promise<{ document: Document; notKept: NotKept[] }> {
    const base = this.reading.graph;
    const values = valueChanges(base, edited);
    let now: Applied = values ? await this.change("setValues", { values }, { effect: EDITED }) : this.reading;
    let document = await this.graphOf(now);
    if (values && !now.stale) return { document, notKept: findNotKept(edited, document, base) };
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const graph = document === base ? edited : merge(base, edited, document);
      now = await this.change("put", { graph, stamp: now.stamp }, { effect: EDITED });
      document = await this.graphOf(now);
      if (!now.stale) return { document, notKept: findNotKept(graph, document) };
    }
    throw new Refusal("busy", "Nothing was changed: the user is editing the graph right now. Try again in a moment.");
  }

  async stepHistory(direction: "undo" | "redo"): Promise<Document> {
    return this.graphOf(await this.change("travel", { direction }, { effect: `one step was ${direction}ne` }));
  }

  async graphOf({ graph }: Applied): Promise<Document> {
    return graph ?? (await callPage<Reading>(this.context, "read", {}, { tab: this.tab })).result.graph;
  }
}
