// One page with the server's own editor in it.
import { Refusal } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import type { Browser } from "./browser.ts";
import type { Export, Failure, Question, Unanswered } from "./question.ts";
import { answerRequest, PAGE_ORIGIN, type PausedRequest, type Reader } from "./requests.ts";

/** They run before the editor's own scripts, in this order and in one scope. */
const SCRIPTS = [
  () => import("./web/stacks.js", { with: { type: "bytes" } }),
  () => import("./web/watch.js", { with: { type: "bytes" } }),
  () => import("./web/reads.js", { with: { type: "bytes" } }),
  () => import("./web/confine.js", { with: { type: "bytes" } }),
  () => import("./web/ids.js", { with: { type: "bytes" } }),
  () => import("./web/load.js", { with: { type: "bytes" } }),
  () => import("./web/export.js", { with: { type: "bytes" } }),
];

interface Evaluated<T> {
  result: { value: T };
  exceptionDetails?: { text: string; exception?: { description?: string } };
}

export class Page {
  /** `shaken`: a script threw, but the editor ran on to the end. `lost`: the editor itself broke off. */
  state: "sound" | "shaken" | "lost" = "sound";
  exports = 0;
  /** The folders of the scripts that an exception cut short. They may have been left halfway through something. */
  private readonly interrupted = new Set<string>();
  private readonly failures = new Set<string>();
  private sessionId?: string;

  constructor(
    private readonly browser: Browser,
    private readonly reader: Reader,
  ) {}

  /** Resolves when the editor is ready for a workflow. */
  async open(): Promise<void> {
    const { browser } = this;
    // A context of its own keeps its storage in memory, and apart from that of earlier pages.
    const context = await browser.send<object>("Target.createBrowserContext");
    await browser.send("Browser.setDownloadBehavior", { ...context, behavior: "deny" });
    const target = { ...context, url: "about:blank", width: 640, height: 480 };
    const { targetId } = await browser.send<{ targetId: string }>("Target.createTarget", target);
    const close = (): Promise<unknown> => browser.send("Target.closeTarget", { targetId }).catch(() => {});
    if (this.reader.closed.aborted) await close();
    this.reader.closed.addEventListener("abort", close);
    const attached = await browser.send<{ sessionId: string }>("Target.attachToTarget", { targetId, flatten: true });
    this.sessionId = attached.sessionId;

    this.on("Fetch.requestPaused", (paused: PausedRequest) => this.answer(paused));
    this.on("Page.javascriptDialogOpening", () => this.send("Page.handleJavaScriptDialog", { accept: false }));
    const texts = await Promise.all(SCRIPTS.map(async (load) => new TextDecoder().decode((await load()).default)));
    const source = `"use strict";\nif (window === top) {\n${texts.join("\n")}\n}\n//# sourceURL=comfy-easel.js`;
    await Promise.all([
      this.send("Page.enable"),
      this.send("Fetch.enable"),
      this.send("Page.addScriptToEvaluateOnNewDocument", { source }),
    ]);
    await this.send("Page.navigate", { url: `${PAGE_ORIGIN}/` });
    await this.call("start", { user: this.reader.http.server.userId });
  }

  /** An answer does not count if it involves a script that was cut short, unless it is a failure seen before that. */
  async export(question: Question): Promise<{ answer: Export | Unanswered; counts: boolean }> {
    this.exports++;
    const isSuspect = question.folders.some((folder) => this.interrupted.has(folder));
    // The page's numbers cannot hold a 64-bit seed, so it gets the nearest that they can.
    const reply = await this.call<Export | Failure>("export", JSON.parse(stringifyJson(question)));
    if (!("reason" in reply)) return { answer: reply, counts: !isSuspect };
    const { interrupted, ...answer } = reply;
    const counts = !isSuspect || this.failures.has(answer.reason);
    this.failures.add(answer.reason);
    this.state = interrupted ? "shaken" : "lost";
    for (const folder of interrupted ?? []) this.interrupted.add(folder);
    return { answer, counts };
  }

  /** Calls one of the functions in web/export.js. */
  private async call<T>(name: string, argument: object): Promise<T> {
    const expression = `comfyEasel.${name}(JSON.parse(${JSON.stringify(JSON.stringify(argument))}))`;
    const options = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails: thrown } = await this.send<Evaluated<T>>("Runtime.evaluate", options);
    if (!thrown) return result.value;
    throw new Refusal("failed", `the editor threw ${quote(thrown.exception?.description ?? thrown.text, 160)}`);
  }

  private async answer(paused: PausedRequest): Promise<void> {
    const { requestId } = paused;
    const answer = await answerRequest(paused, this.reader);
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
