// The hidden editor: the server's own frontend in a headless browser, asked what its Run button would send.
import { within } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import type { Comfy } from "../comfy/index.ts";
import type { Services } from "../context.ts";
import { Pages, type Which } from "./pages.ts";
import type { Export, Question, Unanswered } from "./question.ts";
import type { ServedScripts } from "./scripts.ts";

export interface Patience {
  startMs: number;
  exportMs: number;
  /** The browser closes after this long without a question. */
  idleMs: number;
}

const PATIENCE: Patience = { startMs: 60_000, exportMs: 20_000, idleMs: 180_000 };

const editors = new WeakMap<Comfy, HiddenEditor>();

/** One for each server. It starts nothing until it is asked. */
export function hiddenEditorOf(services: Services, patience: Partial<Patience> = {}): HiddenEditor {
  const known = editors.get(services.comfy);
  if (known) return known;
  const editor = new HiddenEditor(services, { ...PATIENCE, ...patience });
  editors.set(services.comfy, editor);
  services.onClose(() => editor.close());
  return editor;
}

export class HiddenEditor {
  /** How many questions have reached a page. */
  exports = 0;
  private readonly pages: Pages;
  private turn: Promise<unknown> = Promise.resolve();
  private idle?: ReturnType<typeof setTimeout>;
  private isClosed = false;

  constructor(
    services: Services,
    private readonly patience: Patience,
  ) {
    this.pages = new Pages(services, patience.startMs);
  }

  /** One at a time. */
  ask(question: Question, scripts: ServedScripts): Promise<Export | Unanswered> {
    return this.inTurn(async () => {
      try {
        const answer = await this.export(question, scripts, "current");
        if (!this.isClosed) this.pages.renew(scripts);
        return answer;
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        await this.stop();
        return { reason: error.message, isLasting: error.code === "timeout" };
      }
    });
  }

  /** Starts the page ahead of a question. */
  start(scripts: ServedScripts): Promise<unknown> {
    return this.inTurn(() => this.pages.get("current", scripts));
  }

  close(): Promise<void> {
    this.isClosed = true;
    return this.stop();
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.turn.then(() => {
      clearTimeout(this.idle);
      return work();
    });
    this.turn = done
      .catch(() => {})
      .then(() => {
        if (!this.isClosed) this.idle = setTimeout(() => this.stop(), this.patience.idleMs);
      });
    return done;
  }

  private async export(question: Question, scripts: ServedScripts, which: Which): Promise<Export | Unanswered> {
    const { exportMs } = this.patience;
    if (this.isClosed) throw new Refusal("cancelled", "the editor was closed");
    const page = await this.pages.get(which, scripts);
    this.exports++;
    const reply = await within(exportMs, page.export(question));
    // No script has thrown in a spare, so its answer always counts.
    if (reply) return reply.counts ? reply.answer : this.export(question, scripts, "spare");
    await this.pages.stop();
    return { reason: `the editor gave no answer in ${exportMs / 1000} s`, isLasting: true };
  }

  private stop(): Promise<void> {
    clearTimeout(this.idle);
    return this.pages.stop();
  }
}
