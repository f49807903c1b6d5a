// The browser and its pages: the one in use, and one that is being started to take its place.
import { within } from "../../base/async.ts";
import { Refusal } from "../../base/errors.ts";
import type { Services } from "../context.ts";
import { Browser } from "./browser.ts";
import { findBrowser, NO_BROWSER } from "./find-browser.ts";
import { Page } from "./page.ts";
import type { ServedScripts } from "./scripts.ts";

/** An editor that did not start is not waited for again so soon. */
const RETRY_AFTER_MS = 300_000;

interface Slot {
  generation: string;
  opening: Promise<Page>;
  isReady: boolean;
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

  /** The newest page that is ready and has loaded these scripts, or else the next to be. */
  async get(scripts: ServedScripts): Promise<Page> {
    const { generation } = scripts;
    const { failedStart: failed } = this;
    if (failed?.generation === generation && Date.now() < failed.until) throw new Refusal("unavailable", failed.reason);
    if (this.spare && this.spare.generation !== generation) this.closeAll();
    if (this.spare?.isReady || this.current?.generation !== generation) this.discard();
    if (!this.current) [this.current, this.spare] = [this.spare ?? this.open(scripts), undefined];
    try {
      return await this.current.opening;
    } catch (error) {
      if (error instanceof Refusal && error.code !== "unreachable")
        this.failedStart = { reason: error.message, generation, until: Date.now() + RETRY_AFTER_MS };
      throw error;
    }
  }

  /** Nobody waits for it. The page in use goes on answering meanwhile. */
  startSpare(scripts: ServedScripts): void {
    this.spare ??= this.open(scripts);
  }

  /** Closes the page in use. */
  discard(): void {
    this.current?.closing.abort();
    this.current = undefined;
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

  private closeAll(): void {
    this.discard();
    this.spare?.closing.abort();
    this.spare = undefined;
  }

  private open(scripts: ServedScripts): Slot {
    const closing = new AbortController();
    const slot = {
      generation: scripts.generation,
      closing,
      opening: this.start(scripts, closing.signal),
      isReady: false,
    };
    slot.opening.then(
      () => Object.assign(slot, { isReady: true }),
      () => {
        closing.abort();
        if (this.spare === slot) this.spare = undefined;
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
