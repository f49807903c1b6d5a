// The hidden editor: the server's own frontend in a headless browser, asked what its Run button would send.
import { within } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import type { Comfy } from "../comfy/index.ts";
import type { Services } from "../context.ts";
import { Browser } from "./browser.ts";
import { findBrowser, NO_BROWSER } from "./find-browser.ts";
import { Page } from "./page.ts";
import type { Export, Question, Unanswered } from "./question.ts";

export interface Patience {
  startMs: number;
  exportMs: number;
  /** The browser closes after this long without a question. */
  idleMs: number;
}

const PATIENCE: Patience = { startMs: 60_000, exportMs: 20_000, idleMs: 180_000 };
/** An editor that did not start is not waited for again so soon. */
const RETRY_AFTER_MS = 300_000;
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
  private browser?: Promise<Browser>;
  private open?: { page: Page; scripts: string; uses: number };
  private failedStart?: { reason: string; scripts: string; until: number };
  private turn: Promise<unknown> = Promise.resolve();
  private idle?: ReturnType<typeof setTimeout>;
  private isClosed = false;

  constructor(
    private readonly services: Services,
    private readonly patience: Patience,
  ) {}

  /** One at a time. `scripts` names the server's present scripts: a page that has loaded others is replaced. */
  ask(question: Question, scripts: string): Promise<Export | Unanswered> {
    return this.inTurn(async () => {
      try {
        return await this.export(question, await this.pageWith(scripts));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        await this.stop();
        return { reason: error.message, isLasting: error.code === "timeout" };
      }
    });
  }

  /** Starts the page ahead of a question. */
  start(scripts: string): Promise<unknown> {
    return this.inTurn(() => this.pageWith(scripts));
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
        if (this.browser) this.idle = setTimeout(() => this.inTurn(() => this.stop()), this.patience.idleMs);
      });
    return done;
  }

  private async export(question: Question, page: Page): Promise<Export | Unanswered> {
    const { exportMs } = this.patience;
    this.exports++;
    // The page's numbers cannot hold a 64-bit seed, so it gets the nearest that they can.
    const answer = await within(
      exportMs,
      page.call<Export | Unanswered>("export", JSON.parse(stringifyJson(question))),
    );
    if (!answer) throw new Refusal("timeout", `the editor gave no answer in ${exportMs / 1000} s`);
    // A load that broke off leaves the editor in no known state.
    if ("reason" in answer) this.closePage();
    return answer;
  }

  private async pageWith(scripts: string): Promise<Page> {
    if (this.open?.scripts === scripts && this.open.uses++ < EXPORTS_PER_PAGE) return this.open.page;
    this.closePage();
    const { settings, comfy } = this.services;
    const found = findBrowser(settings);
    if (found.state !== "found") throw new Refusal("unavailable", NO_BROWSER[found.state]);
    if (this.isClosed) throw new Refusal("cancelled", "the editor was closed");
    const { failedStart: failed, patience } = this;
    if (failed?.scripts === scripts && Date.now() < failed.until) throw new Refusal("unavailable", failed.reason);
    try {
      this.browser ??= Browser.start(found.path);
      const page = new Page(await this.browser, comfy.http);
      this.open = { page, scripts, uses: 1 };
      const opening = page.open().then(() => true);
      if (await within(patience.startMs, opening)) return page;
      throw new Refusal("timeout", `the editor did not start in ${patience.startMs / 1000} s`);
    } catch (error) {
      if (error instanceof Refusal && error.code !== "unreachable")
        this.failedStart = { reason: error.message, scripts, until: Date.now() + RETRY_AFTER_MS };
      throw error;
    }
  }

  private closePage(): void {
    this.open?.page.close();
    this.open = undefined;
  }

  private async stop(): Promise<void> {
    const { browser } = this;
    this.browser = undefined;
    clearTimeout(this.idle);
    this.closePage();
    await browser?.then(
      (started) => started.close(),
      () => {},
    );
  }
}
