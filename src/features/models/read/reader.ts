// A way to reach a server's model files: its disk, our bridge, or its own routes.
import { Refusal } from "../../../base/errors.ts";
import { Unreachable } from "../../../base/net/errors.ts";
import type { Identity } from "../identify/index.ts";

/** What was learnt of a file, and a text that changes whenever the file or one of its sidecars does. */
export interface Reading {
  stamp: string;
  identity: Identity;
}

export interface Reader {
  /** How many files it takes at once. */
  batch: number;
  /** How long a reading is trusted without another look. */
  trustMs: number;
  /** For each name in turn: the `known` reading if its stamp still holds, else a new one; undefined without a file. */
  read(names: string[], known: (name: string) => Reading | undefined): Promise<(Reading | undefined)[]>;
}

export const isSafetensors = (name: string): boolean => /\.(safetensors|sft)$/i.test(name);
export const isGguf = (name: string): boolean => /\.gguf$/i.test(name);

/** For a route that a proxy may forbid, or answer with a page of its own. Only silence is an error. */
export function unlessAnswered(error: unknown): undefined {
  if (!(error instanceof Refusal) || error instanceof Unreachable) throw error;
}
