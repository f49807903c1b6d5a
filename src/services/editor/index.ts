// The hidden editor: the server's own frontend in a headless browser, asked what its Run button would send.
import { within } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import type { Comfy } from "../comfy/index.ts";
import type { Services } from "../context.ts";
import { Pages } from "./pages.ts";
import type { Export, Question, Unanswered } from "./question.ts";
import type { ServedScripts } from "./scripts.ts";

export interface Patience {
  startMs: number;
  exportMs: number;
  /** A page that is due to be replaced gets a spare after this long without a question. Starting one slows answers. */
  spareMs: number;
  /** The browser closes after this long without a question. */
  idleMs: number;
}

const PATIENCE: Patience = { startMs: 60_000, exportMs: 20_000, spareMs: 1000, idleMs: 180_000 };
/** The editor and its packs keep something of each workflow that they have seen. */
const EXPORTS_PER_PAGE = 100;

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
  private renewal?: ReturnType<typeof setTimeout>;
  private isClosed = false;

  constructor(
    services: Services,
    private readonly patience: Patience,
  ) {
    this.pages = new Pages(services, patience.startMs);
  }

  /** One at a time. A page that has loaded other scripts than these is replaced. */
  ask(question: Question, scripts: ServedScripts): Promise<Export | Unanswered> {
    return this.inTurn(async () => {
      try {
        return await this.export(question, scripts);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        await this.stop();
        return { reason: error.message, isLasting: error.code === "timeout" };
      }
    });
  }

  /** Starts the page ahead of a question. */
  start(scripts: ServedScripts): Promise<unknown> {
    return this.inTurn(() => this.pages.get(scripts));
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

  private async export(question: Question, scripts: ServedScripts): Promise<Export | Unanswered> {
    const { pages } = this;
    const { exportMs, spareMs } = this.patience;
    if (this.isClosed) throw new Refusal("cancelled", "the editor was closed");
    clearTimeout(this.renewal);
    const page = await pages.get(scripts);
    this.exports++;
    const reply = await within(exportMs, page.export(question));
    if (!reply) await pages.stop();
    else if (page.state === "lost" || !reply.counts) pages.discard();
    if (reply?.counts === false) return this.export(question, scripts);
    const isSpent = !reply || page.state === "lost" || page.exports >= EXPORTS_PER_PAGE;
    if ((isSpent || page.state === "shaken") && !this.isClosed)
      this.renewal = setTimeout(() => pages.startSpare(scripts), isSpent ? 0 : spareMs);
    return reply?.answer ?? { reason: `the editor gave no answer in ${exportMs / 1000} s`, isLasting: true };
  }

  private stop(): Promise<void> {
    clearTimeout(this.idle);
    clearTimeout(this.renewal);
    return this.pages.stop();
  }
}
