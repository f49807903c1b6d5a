// What an override comes to, before the document is touched.
import type { Note } from "../problem.ts";
import type { PromptLink } from "../prompt.ts";
import type { Slot } from "./wiring.ts";

/** A value for the widget behind a slot. */
export interface Change {
  slot: Slot;
  value: unknown;
  /** A seed that was drawn at random, so its widget keeps its control mode. */
  drawn?: boolean;
}

/** A new node that takes over every link leaving an output, for a value that no widget decides. */
export interface Splice {
  output: PromptLink;
  type: string;
  values: Record<string, unknown>;
  /** The new node's input that the old output goes on to feed. */
  through?: string;
  /** A further output that goes through the node, and leaves by its second output. It is in the same graph. */
  second?: { output: PromptLink; through: string };
  note?: Note;
}

/** The node that stands in for a computed value, by the type of the input that uses it. */
export const CONSTANTS: Record<string, string> = {
  INT: "PrimitiveInt",
  FLOAT: "PrimitiveFloat",
  STRING: "PrimitiveStringMultiline",
};

/** Every class that a splice may add. */
export const ADDED_CLASSES = [...Object.values(CONSTANTS), "ImageScale", "ImageScaleToTotalPixels"];

export interface Plan {
  /** The override's key, as the caller wrote it. */
  key: string;
  changes: Change[];
  splices?: Splice[];
  notes?: Note[];
}
