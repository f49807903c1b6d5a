// One page with the server's own editor in it.
import { Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { Http } from "../comfy/http.ts";
import type { Browser } from "./browser.ts";
import { answerRequest, PAGE_ORIGIN, type PausedRequest } from "./requests.ts";

/** They run before the editor's own scripts, in this order and in one scope. */
const SCRIPTS = [
  () => import("./web/watch.js", { with: { type: "bytes" } }),
  () => import("./web/reads.js", { with: { type: "bytes" } }),
  () => import("./web/confine.js", { with: { type: "bytes" } }),
  () => import("./web/export.js", { with: { type: "bytes" } }),
];

interface Evaluated<T> {
  result: { value: T };
  exceptionDetails?: { text: string; exception?: { description?: string } };
}

export class Page {
  private readonly closing = new AbortController();
  private targetId?: string;
  private sessionId?: string;

  constructor(
    private readonly browser: Browser,
    private readonly http: Http,
  ) {}

  /** Resolves when the editor is ready for a workflow. */
  async open(): Promise<void> {
    const { browser } = this;
    // A context of its own keeps its storage in memory, and apart from that of earlier pages.
    const context = await browser.send<object>("Target.createBrowserContext");
    await browser.send("Browser.setDownloadBehavior", { ...context, behavior: "deny" });
    const target = { ...context, url: "about:blank", width: 640, height: 480 };
    const { targetId } = await browser.send<{ targetId: string }>("Target.createTarget", target);
    this.targetId = targetId;
    const attached = await browser.send<{ sessionId: string }>("Target.attachToTarget", { targetId, flatten: true });
    this.sessionId = attached.sessionId;

    this.on("Fetch.requestPaused", (paused: PausedRequest) => this.answer(paused));
    this.on("Page.javascriptDialogOpening", () => this.send("Page.handleJavaScriptDialog", { accept: false }));
    const texts = await Promise.all(SCRIPTS.map(async (load) => new TextDecoder().decode((await load()).default)));
    const source = `"use strict";\nif (window === top) {\n${texts.join("\n")}\n}`;
    await Promise.all([
      this.send("Page.enable"),
      this.send("Fetch.enable"),
      this.send("Page.addScriptToEvaluateOnNewDocument", { source }),
    ]);
    await this.send("Page.navigate", { url: `${PAGE_ORIGIN}/` });
    await this.call("start", { user: this.http.server.userId });
  }

  /** Calls one of the functions in web/export.js. */
  async call<T>(name: string, argument: object): Promise<T> {
    const expression = `comfyEasel.${name}(JSON.parse(${JSON.stringify(JSON.stringify(argument))}))`;
    const options = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails: thrown } = await this.send<Evaluated<T>>("Runtime.evaluate", options);
    if (!thrown) return result.value;
    throw new Refusal("failed", `the editor threw ${quote(thrown.exception?.description ?? thrown.text, 160)}`);
  }

  close(): void {
    this.closing.abort();
    this.browser.send("Target.closeTarget", { targetId: this.targetId }).catch(() => {});
  }

  private async answer(paused: PausedRequest): Promise<void> {
    const { requestId } = paused;
    const answer = await answerRequest(paused, this.http, this.closing.signal);
    if (answer) await this.send("Fetch.fulfillRequest", { requestId, ...answer });
    else await this.send("Fetch.failRequest", { requestId, errorReason: "BlockedByClient" });
  }

  /** A handler fails only when the page has gone, which whoever waits for it learns anyway. */
  private on<T>(event: string, handle: (params: T) => Promise<unknown>): void {
    this.browser.on(`${this.sessionId} ${event}`, (params) => handle(params).catch(() => {}));
  }

  private send<T>(method: string, params?: object): Promise<T> {
    return this.browser.send(method, params, this.sessionId);
  }
}
