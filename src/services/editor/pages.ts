// The browser and its pages: the one in use, and a spare for the questions that it can no longer be trusted with.
import { within } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import type { Services } from "../context.ts";
import { Browser } from "./browser.ts";
import { findBrowser, NO_BROWSER } from "./find-browser.ts";
import { Page } from "./page.ts";
import type { ServedScripts } from "./scripts.ts";

/** An editor that did not start is not waited for again so soon. */
const RETRY_AFTER_MS = 300_000;
/** The editor and its packs keep something of each workflow that they have seen. */
const EXPORTS_PER_PAGE = 100;

export type Which = "current" | "spare";

interface Slot {
  generation: string;
  opening: Promise<Page>;
  /** Set once it is ready. */
  page?: Page;
  closing: AbortController;
}

export class Pages {
  private browser?: Promise<Browser>;
  private current?: Slot;
  private spare?: Slot;
  private failedStart?: { reason: string; generation: string; until: number };

  constructor(
    private readonly services: Services,
    private readonly startMs: number,
  ) {}

  /** Pages that have loaded other scripts than these are replaced. */
  async get(which: Which, scripts: ServedScripts): Promise<Page> {
    const { generation } = scripts;
    const { failedStart: failed } = this;
    if (failed?.generation === generation && Date.now() < failed.until) throw new Refusal("unavailable", failed.reason);
    if (which === "current" && this.current?.generation !== generation) this.closeAll();
    this[which] ??= this.open(scripts);
    try {
      return await this[which].opening;
    } catch (error) {
      if (error instanceof Refusal && error.code !== "unreachable")
        this.failedStart = { reason: error.message, generation, until: Date.now() + RETRY_AFTER_MS };
      throw error;
    }
  }

  /**
   * Starts what the next question may need, with nobody waiting. A shaken page stays in use and takes the workflows that
   * throw, so that its spare sees only those that have loaded cleanly once.
   */
  renew(scripts: ServedScripts): void {
    const isWorn = (page?: Page): boolean => Boolean(page && page.exports >= EXPORTS_PER_PAGE);
    const spare = this.spare?.page;
    if (spare && (spare.state !== "sound" || isWorn(this.current?.page))) this.promoteSpare();
    if (this.current?.page?.state === "lost") this.promoteSpare();
    this.current ??= this.open(scripts);
    const { page } = this.current;
    if (page?.state === "shaken" || isWorn(page)) this.spare ??= this.open(scripts);
  }

  async stop(): Promise<void> {
    const { browser } = this;
    this.browser = undefined;
    this.closeAll();
    await browser?.then(
      (started) => started.close(),
      () => {},
    );
  }

  private promoteSpare(): void {
    this.current?.closing.abort();
    [this.current, this.spare] = [this.spare, undefined];
  }

  private closeAll(): void {
    while (this.current ?? this.spare) this.promoteSpare();
  }

  private open(scripts: ServedScripts): Slot {
    const closing = new AbortController();
    const slot: Slot = { generation: scripts.generation, closing, opening: this.start(scripts, closing.signal) };
    slot.opening.then(
      (page) => Object.assign(slot, { page }),
      () => {
        closing.abort();
        for (const which of ["current", "spare"] as const) if (this[which] === slot) this[which] = undefined;
      },
    );
    return slot;
  }

  private async start(scripts: ServedScripts, closed: AbortSignal): Promise<Page> {
    const { settings, comfy } = this.services;
    const found = findBrowser(settings);
    if (found.state !== "found") throw new Refusal("unavailable", NO_BROWSER[found.state]);
    this.browser ??= Browser.start(found.path);
    const page = new Page(await this.browser, { http: comfy.http, scripts, closed });
    const opening = page.open().then(() => page);
    if (await within(this.startMs, opening)) return page;
    throw new Refusal("timeout", `the editor did not start in ${this.startMs / 1000} s`);
  }
}
