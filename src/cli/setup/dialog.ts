// Talking to the person: lines of report, and questions when there is a terminal to ask in.
import { styleText } from "node:util";
import * as clack from "@clack/prompts";
import { explain, Refusal } from "../../base/errors.ts";
import type { Texts } from "../texts/en.ts";
import { textsFor } from "../texts/index.ts";

/** A `todo` is a step that is left to the person. Only a `fault` makes the command exit with 1. */
const MARKS = { ok: ["green", "√"], note: ["yellow", "!"], todo: ["yellow", "!"], fault: ["red", "×"] } as const;

export interface DialogOptions {
  lang?: string;
  yes?: boolean;
}

export interface Choice<T> {
  value: T;
  label: string;
  hint?: string;
}

/** Says what is wrong with an answer, if anything is. */
type Check = (answer: string) => string | undefined;

class Cancelled extends Refusal {}

export class Dialog {
  readonly t: Texts;
  readonly yes: boolean;
  readonly canAsk: boolean;
  readonly reported = { ok: 0, note: 0, todo: 0, fault: 0 };

  constructor({ lang, yes = false }: DialogOptions) {
    this.t = textsFor(lang);
    this.yes = yes;
    this.canAsk = !yes && Boolean(process.stdin.isTTY && process.stdout.isTTY);
  }

  say(text: string): void {
    process.stdout.write(`${text.trimEnd()}\n`);
  }

  report(level: keyof typeof MARKS, text: string): void {
    this.reported[level] += 1;
    const [colour, mark] = MARKS[level];
    this.say(`${process.stdout.isTTY ? styleText(colour, mark) : mark} ${text}`);
  }

  /** Reports a step's failure instead of throwing it, so that the steps after it still run. */
  async attempt(step: () => Promise<void>): Promise<void> {
    try {
      await step();
    } catch (error) {
      this.report(error instanceof Cancelled ? "note" : "fault", this.t.relay(explain(error)));
    }
  }

  /** Nothing is decided for a person who has neither been asked nor said `--yes`. */
  needAnswers(): void {
    if (!this.yes && !this.canAsk) throw new Refusal("needs_consent", this.t.prompt.needsTerminal);
  }

  text(message: string, initialValue: string, check: Check): Promise<string> {
    return this.answered(
      clack.text({ message, initialValue, defaultValue: "", validate: (text) => check(text ?? "") }),
    );
  }

  async secret(message: string, check: Check): Promise<string> {
    return (
      (await this.answered(clack.password({ message, clearOnError: true, validate: (text) => check(text ?? "") }))) ??
      ""
    );
  }

  confirm(message: string, initialValue: boolean): Promise<boolean> {
    return this.answered(
      clack.confirm({ message, initialValue, active: this.t.prompt.yes, inactive: this.t.prompt.no }),
    );
  }

  // The library's own key hints are English only.
  pickOne<T extends string>(message: string, choices: Choice<T>[]): Promise<T> {
    return this.answered(clack.select<string>({ message, options: choices, showInstructions: false })) as Promise<T>;
  }

  pickSome<T extends string>(question: string, choices: Choice<T>[], initialValues: T[]): Promise<T[]> {
    const message = `${question} (${this.t.prompt.pick})`;
    return this.answered(
      clack.multiselect<string>({ message, options: choices, initialValues, required: false, showInstructions: false }),
    ) as Promise<T[]>;
  }

  private async answered<T>(prompt: Promise<T | typeof clack.CANCEL_SYMBOL>): Promise<T> {
    const answer = await prompt;
    if (clack.isCancel(answer)) throw new Cancelled("cancelled", this.t.prompt.cancelled);
    return answer as T;
  }
}
