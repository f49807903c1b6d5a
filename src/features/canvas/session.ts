// One reading of the canvas, and the changes that are made on the strength of it.

import { Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { callPage } from "../../services/comfy/bridge.ts";
import type { Context } from "../../services/context.ts";
import type { Document } from "../../workflow/document.ts";
import { differences } from "./differences.ts";
import { merge } from "./merge.ts";
import { type Change, changePage } from "./once.ts";
import type { Applied, Reading } from "./page.ts";
import { isSame, type Sight, see } from "./seen.ts";
import { valueChanges } from "./values.ts";

/** Someone who types without a pause can spoil each attempt. */
const ATTEMPTS = 4;
const EDITED = "the canvas has that edit";

export class Session {
  private constructor(
    readonly context: Context,
    readonly reading: Reading,
    readonly tab: string,
    /** It names the tab only where there is a choice. */
    readonly ref: string,
    private readonly name: string,
    private readonly seenBefore: Sight | undefined,
  ) {}

  /** `name` is a browser tab's, or empty for the one that was focused last. */
  static async open(name: string, context: Context): Promise<Session> {
    const { result, tab, tabCount } = await callPage<Reading>(context, "read", {}, { tab: name || undefined });
    const before = await see(context, name, { tab, workflow: result.workflow });
    return new Session(context, result, tab, `canvas:${tabCount > 1 ? tab : ""}`, name, before);
  }

  /** Sends a change that is meant for the workflow which the agent has been looking at. */
  async change<T = Applied>(method: string, params: object, options: Omit<Change, "tab">): Promise<T> {
    const { context, tab, reading, seenBefore } = this;
    if (seenBefore && !isSame(seenBefore, { tab, workflow: reading.workflow })) {
      await see(context, this.name, seenBefore);
      const where = seenBefore.tab === tab ? "" : ` in browser tab ${tab} (before: canvas:${seenBefore.tab})`;
      throw new Refusal(
        "uncoded",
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
  async replace(edited: Document): Promise<{ document: Document; differences: string[] }> {
    const base = this.reading.graph;
    const values = valueChanges(base, edited);
    let now: Applied = values ? await this.change("setValues", { values }, { effect: EDITED }) : this.reading;
    let document = await this.graphOf(now);
    if (values && !now.stale) return { document, differences: differences(edited, document, base) };
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const graph = document === base ? edited : merge(base, edited, document);
      now = await this.change("put", { graph, stamp: now.stamp }, { effect: EDITED });
      document = await this.graphOf(now);
      if (!now.stale) return { document, differences: differences(graph, document) };
    }
    throw new Refusal(
      "uncoded",
      "Nothing was changed: the user is editing the graph right now. Try again in a moment.",
    );
  }

  async travel(direction: "undo" | "redo"): Promise<Document> {
    return this.graphOf(await this.change("travel", { direction }, { effect: `one step was ${direction}ne` }));
  }

  async graphOf({ graph }: Applied): Promise<Document> {
    return graph ?? (await callPage<Reading>(this.context, "read", {}, { tab: this.tab })).result.graph;
  }
}
